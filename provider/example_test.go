package provider_test

import (
	"context"
	"fmt"
	"log"
	"net/http/httptest"

	"github.com/skillregistry/skill-registry/client"
	"github.com/skillregistry/skill-registry/provider"
	"github.com/skillregistry/skill-registry/skill"
)

func Example() {
	type inputs struct {
		Name string `json:"name"`
	}
	greet := provider.Skill{
		Descriptor: skill.Descriptor{
			ID: "acme/greet", Description: "Greets someone by name.",
			Inputs: []skill.Parameter{{Name: "name", Type: "string", Description: "Whom to greet.", Required: true}},
		},
		Run: provider.Typed(func(_ context.Context, in inputs) (string, error) { return "Hello, " + in.Name, nil }),
	}

	server := httptest.NewUnstartedServer(nil)
	p, err := provider.New(provider.Config{URL: "http://" + server.Listener.Addr().String(), Name: "Acme"})
	if err != nil {
		log.Fatal(err)
	}
	if err := p.Set(greet); err != nil {
		log.Fatal(err)
	}
	server.Config.Handler = p
	server.Start()
	defer server.Close()

	descriptor, _ := p.Describe(greet)
	response, err := new(client.Invoker).Invoke(context.Background(), descriptor, client.Call{Inputs: []byte(`{"name": "Oslo"}`)})
	fmt.Println(string(response.Output), err)
	// Output: "Hello, Oslo" <nil>
}
