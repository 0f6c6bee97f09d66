package policy_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/skillregistry/skill-registry/policy"
	"github.com/skillregistry/skill-registry/wire"
)

// required reads claims written as "name=value name=value".
func required(text string) map[string]string {
	claims := map[string]string{}
	for claim := range strings.FieldsSeq(text) {
		name, value, _ := strings.Cut(claim, "=")
		claims[name] = value
	}
	return claims
}

func TestAnIdentityMustTellUsersApart(t *testing.T) {
	for text, want := range map[string]string{
		"sub=a": "", "repository_id=1 ref=main": "", "groups=staff": "",
		"": "at /claims", "iss=a aud=b": "at /claims", "ref=main environment=live": "at /claims", "email_verified=true": "at /claims",
		"tid=tenant": "at /claims", "job_workflow_ref=acme/ci/publish.yml@main": "at /claims",
		"sub=*": "at /claims/sub", "sub=": "at /claims/sub", "=a": "at /claims/", "sub=a\x00": "at /claims/sub",
		"sub=" + strings.Repeat("a", 1000): "", "sub=" + strings.Repeat("a", 1001): "at /claims/sub",
		strings.Join(numbered(32), "=a ") + "=a": "", strings.Join(numbered(33), "=a ") + "=a": "at /claims",
	} {
		expect(t, text, policy.CheckClaims(required(text)), want)
	}
}

func identity(id, account, claims string, age time.Duration) wire.Identity {
	return wire.Identity{ID: id, NewIdentity: wire.NewIdentity{Account: account, Claims: required(claims)}, Made: wire.Made{CreatedAt: now.Add(-age)}}
}

func TestEveryRequiredClaimMustMatchExactly(t *testing.T) {
	jwt := map[string]any{
		"sub": "abc", "id": json.Number("42"), "staff": true, "groups": []any{"x", "y"}, "email": "ci@acme.example", "email_verified": false,
	}
	for claims, matches := range map[string]bool{
		"sub=abc id=42 staff=true groups=y": true,
		"sub=ABC":                           false, "sub=ab": false, "sub=abc id=43": false, "groups=z": false, "absent=a": false, "email=ci@acme.example": false,
	} {
		if _, err := policy.MatchIdentity([]wire.Identity{identity("i", "acme", claims, 0)}, jwt, ""); (err == nil) != matches {
			t.Errorf("%s: got %v", claims, err)
		}
	}
}

func TestTheMostSpecificIdentityWinsButNeverAcrossAccounts(t *testing.T) {
	jwt := map[string]any{"sub": "a", "ref": "main"}
	broad, young, old := identity("broad", "acme", "sub=a", 9), identity("young", "acme", "sub=a ref=main", 1), identity("old", "acme", "sub=a ref=main", 2)
	foreign := identity("foreign", "beta", "sub=a ref=main", 5)
	for _, c := range []struct {
		identities    []wire.Identity
		account, want string
	}{
		{[]wire.Identity{broad, young, old}, "", "old"},
		{[]wire.Identity{old, young, broad}, "", "old"},
		{[]wire.Identity{broad, foreign}, "", ""},
		{[]wire.Identity{foreign, broad}, "", ""},
		{[]wire.Identity{foreign, broad}, "acme", "broad"},
		{[]wire.Identity{foreign}, "acme", ""},
	} {
		if got, err := policy.MatchIdentity(c.identities, jwt, c.account); got.ID != c.want || (outcome(err) == "AUTH_REQUIRED") != (c.want == "") {
			t.Errorf("%+v: got %q (error: %v)", c, got.ID, err)
		}
	}
}
