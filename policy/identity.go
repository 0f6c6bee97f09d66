package policy

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/skillregistry/skill-registry/internal/jsondoc"
	"github.com/skillregistry/skill-registry/wire"
)

// genericClaims have values that all users of an issuer share, or that any user can give to a
// token of their own, such as the name of a branch or of a reusable workflow.
const genericClaims = ` iss aud azp appid client_id cid tid exp iat nbf auth_time jti nonce typ ver token_use scope scp acr amr
	email_verified phone_number_verified locale zoneinfo name given_name family_name nickname
	ref ref_type ref_path ref_protected head_ref base_ref sha event_name workflow environment environment_protected deployment_tier
	runner_environment repository_visibility project_visibility pipeline_source run_attempt run_number
	workflow_sha job_workflow_ref job_workflow_sha `

const (
	maxClaims      = 32
	maxClaimLength = 1000
)

// CheckClaims refuses the claims of an identity that would match any user of its issuer.
func CheckClaims(claims map[string]string) error {
	if len(claims) > maxClaims {
		most := fmt.Sprint(maxClaims, " claims")
		return Invalid("/claims", "exceeds the limit of "+most, "at most "+most, len(claims))
	}
	names := slices.Sorted(maps.Keys(claims))
	for _, name := range names {
		path, value := jsondoc.Child("/claims", name), claims[name]
		if name == "" || value == "" || value == "*" {
			return Invalid(path, "needs a name and an exact value: there are no wildcards", "an exact value", value)
		}
		if err := cmp.Or(CheckLabel(path, name, maxClaimLength), CheckLabel(path, value, maxClaimLength)); err != nil {
			return err
		}
	}
	generic := strings.Fields(genericClaims)
	if !slices.ContainsFunc(names, func(name string) bool { return !slices.Contains(generic, name) }) {
		return Invalid("/claims",
			"would match any user of the issuer: add a claim that says who, such as sub, email, groups or repository_id",
			"a claim that tells users apart", append([]string{}, names...))
	}
	return nil
}

// MatchIdentity chooses the identity for a verified JWT's claims, among its issuer's identities.
// Account, if not empty, confines the choice.
//
// Anyone may bind anyone's claims to their own account. So a JWT that matches several accounts is
// refused rather than guessed at, or a stranger could divert a publisher's skills to themselves.
// Within one account, the identity with the most claims wins, and then the oldest.
func MatchIdentity(identities []wire.Identity, claims map[string]any, account string) (wire.Identity, error) {
	var best wire.Identity
	for _, identity := range identities {
		switch {
		case account != "" && identity.Account != account, !matchesClaims(identity.Claims, claims):
		case best.ID != "" && best.Account != identity.Account:
			const message = "the JWT matches identities of several accounts: name one in the " + wire.HeaderAccount + " header"
			return wire.Identity{}, Unauthenticated(message)
		case len(identity.Claims) > len(best.Claims), len(identity.Claims) == len(best.Claims) && identity.CreatedAt.Before(best.CreatedAt):
			best = identity
		}
	}
	if best.ID == "" {
		return best, Unauthenticated("the JWT is valid, but matches no identity")
	}
	return best, nil
}

func matchesClaims(required map[string]string, claims map[string]any) bool {
	for name, want := range required {
		if !hasValue(claims[name], want) {
			return false
		}
	}
	// An issuer may let users type any address, and then says that it hasn't checked it.
	_, byEmail := required["email"]
	return !byEmail || !hasValue(claims["email_verified"], "false")
}

func hasValue(claim any, want string) bool {
	switch v := claim.(type) {
	case string:
		return v == want
	case bool:
		return strconv.FormatBool(v) == want
	case json.Number:
		return v.String() == want
	case []any:
		return slices.ContainsFunc(v, func(item any) bool { return hasValue(item, want) })
	}
	return false
}
