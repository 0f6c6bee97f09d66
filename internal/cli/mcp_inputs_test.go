package cli

import "testing"

func TestAnAgentsInputsReachTheSkillInTheirDeclaredTypes(t *testing.T) {
	w := newWorkshop(t, nil)
	w.publish(w.skills()[0], `{"version": "2.0.0", "inputs": [
		{"name": "units", "type": "string", "description": "", "required": false},
		{"name": "value", "type": "array", "description": "", "required": true, "schema": {"items": {"type": "integer"}}}]}`)
	a := w.agent(nil)
	a.invoke("acme/echo", `{"value": "9007199254740993", "units": null}`).prints(`"output":[9007199254740993]`)
	a.invoke("acme/echo", `"{\"value\": [1, \"2\"]}"`).prints(`"output":[1,2]`)
	a.invoke("acme/echo", `{"value": "1, 2"}`).prints("error VALIDATION_ERROR: /inputs/value: must be of type array")
}
