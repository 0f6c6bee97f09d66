package api_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/skillregistry/skill-registry/internal/server"
	"github.com/skillregistry/skill-registry/proof"
	"github.com/skillregistry/skill-registry/skill"
)

const keysPath = "/.well-known/fayid"

var signedProtocol = object{"protocol": object{"version": "1.0"}}

func signedEdition(c *server.Config) { c.Edition = "signed" }

// A signer is a provider with a site and a key.
type signer struct {
	*site
	t   *testing.T
	key *proof.PrivateKey
}

func startSigner(t *testing.T) *signer {
	key, err := proof.GenerateKey("org_acme#one")
	if err != nil {
		t.Fatal(err)
	}
	s := &signer{startSite(t), t, key}
	s.publishKey(false)
	return s
}

func (s *signer) publishKey(revoked bool) {
	public := s.key.Public()
	public.Revoked = revoked
	s.put(keysPath, encode(proof.KeyDocument{FayID: "org_acme", Origin: s.URL, UpdatedAt: "2026-01-01T00:00:00Z", Keys: []proof.PublicKey{public}}))
}

func (s *signer) sign(id string, life time.Duration) (signed object) {
	d := descriptor(id, "1.0.0", signedProtocol, object{
		"provider": object{"name": "Acme", "fay_id": "org_acme", "url": s.URL}, "endpoint": object{"url": s.URL + "/run", "method": "POST"},
	})
	text, err := proof.Sign([]byte(encode(d)), s.key, time.Now().Add(-time.Hour), time.Now().Add(life))
	if err == nil {
		err = json.Unmarshal(text, &signed)
	}
	if err != nil {
		s.t.Fatal(err)
	}
	return signed
}

func trustOf(w *world, id string) string {
	return w.stranger.get("/skills/" + id).is(200).header.Get("Skill-Trust")
}

func TestTheSignedEditionsWire(t *testing.T) {
	t.Parallel()
	w := start(t, signedEdition)
	acme, guest := w.account("acme"), w.account("guest")
	acme.publish(descriptor("a", "1.0.0")).invalid("/protocol/version").mentions("standard edition")
	acme.publish(descriptor("a", "1.0.0", object{"protocol": object{"version": "0.9"}})).is(422)
	acme.publish(descriptor("a", "1.0.0", signedProtocol, object{"description": strings.Repeat("long ", 1000)})).is(201).has("/warnings/0/code", "unverified")
	acme.publish(descriptor("b", "1.0.0", signedProtocol, object{"access": "restricted", "name": "Ledger", "tags": []string{"payroll"}, "inputs": []any{input("salary")}})).is(201)

	index := w.stranger.get(wellKnown, "SSP-Supported-Versions", "ssp/2.0, ssp/1.3").is(200)
	if faults := skill.Signed.Validate(skill.KindIndex, index.body); faults != nil || index.header.Get("SSP-Version") != "ssp/1.0" {
		t.Errorf("the index: %v %v", faults, index.header)
	}
	w.stranger.get("/skills", "SSP-Supported-Versions", "ssp/2.0").is(422)
	w.stranger.get("/schema.json").mentions("execution_mode")

	sees := func(caller actor, status int, readable, byDescriptor []string) {
		t.Helper()
		list := caller.get("/skills?type=api&include=details").has("/protocol/version", "1.0", "/total", "2")
		same(t, "descriptors", list.each("/descriptors", "/id"), readable...)
		same(t, "by name", caller.ids("/skills?q=ledger"), "b")
		for _, query := range []string{"q=salary", "q=payrol", "tag=payroll", "auth=none&prefix=b", "trust=unverified&prefix=b"} {
			same(t, query, caller.ids("/skills?"+query), byDescriptor...)
		}
		if strings.Contains(string(list.body), "payroll") != (status == 200) {
			t.Errorf("the list is %s", list.body)
		}
		for _, path := range []string{"/skills/b", "/skills/b?version=1", "/skills/b/-/diff?from=1.0.0"} {
			caller.get(path).is(status)
		}
	}
	sees(w.stranger, 401, []string{"a"}, nil)
	sees(guest, 403, []string{"a"}, nil)
	acme.do("POST", "/grants", object{"grantee": "guest", "skill": "b"}).is(201)
	sees(guest, 200, []string{"a", "b"}, []string{"b"})
	sees(w.admin, 200, []string{"a", "b"}, []string{"b"})

	if standard := start(t).stranger.get("/skills", "SSP-Supported-Versions", "ssp/2.0").is(200); standard.header.Get("SSP-Version") != "" || standard.text("/descriptors") != "" {
		t.Errorf("the standard edition changed: %v %s", standard.header, standard.body)
	}
}

func TestProofsAreVerifiedRenewedAndRefused(t *testing.T) {
	t.Parallel()
	w, acme := start(t, signedEdition), startSigner(t)
	w.admin.publish(acme.sign("a", -time.Minute)).is(201).mentions("PROOF_EXPIRED")
	fresh := acme.sign("a", time.Hour)
	renewed := w.admin.publish(fresh).is(200).has("/warnings", "[]")
	w.admin.publish(acme.sign("a", -time.Minute)).is(200).has("/digest", renewed.text("/digest"))
	if body := w.stranger.get("/skills/a").body; string(body) != encode(fresh) || trustOf(w, "a") != "verified" {
		t.Errorf("the renewal was not kept: %s", body)
	}

	altered := acme.sign("b", time.Hour)
	altered["description"] = "Does another thing."
	w.admin.publish(altered).invalid("/proof").mentions("INVALID_JWS_SIGNATURE")
	altered["endpoint"] = object{"url": "https://elsewhere.example", "method": "POST"}
	w.admin.publish(altered).invalid("/proof").mentions("ORIGIN_MISMATCH")

	acme.put(keysPath, 503)
	w.admin.publish(acme.sign("c", time.Hour)).is(201).has("/warnings", "[]") // by the cached keys
	same(t, "verified", w.stranger.ids("/skills?trust=verified"), "a", "c")

	acme.publishKey(true)
	eventually(t, "the revocation shows", func() bool {
		w.sql(`UPDATE jobs SET run_at = now() WHERE kind = 'check_key_document'`)
		return len(w.stranger.ids("/skills?trust=unverified")) == 2
	})
	w.stranger.get("/skills/a/-/versions").has("/versions/0/trust/reason", "KEY_REVOKED")
	w.admin.publish(acme.sign("d", time.Hour)).invalid("/proof").mentions("KEY_REVOKED")
	w.admin.get("/audit?action=skill.trust&target=a").has("/items/0/details/trust/status", "unverified")
}

func TestTrustFollowsTheClockAndALateKeyDocument(t *testing.T) {
	t.Parallel()
	w, acme := start(t, signedEdition), startSigner(t)
	acme.put(keysPath, 404)
	w.admin.publish(acme.sign("late", time.Hour)).is(201).mentions("MISSING_FAYID_DOCUMENT")
	acme.publishKey(false)
	w.admin.publish(acme.sign("brief", 3*time.Second)).is(201)
	eventually(t, "one is verified and the other has expired", func() bool {
		w.sql(`UPDATE jobs SET run_at = now() WHERE kind = 'check_key_document'`)
		return strings.Join(w.stranger.ids("/skills?trust=verified"), " ") == "late"
	})
	same(t, "the header", []string{trustOf(w, "brief")}, "unverified; reason=PROOF_EXPIRED")
}

func TestASourceRenewsProofsUnderAnUnchangedIndex(t *testing.T) {
	t.Parallel()
	w, acme := start(t, signedEdition), startSigner(t)
	acme.serve(acme.sign("a", -time.Minute))
	source := w.admin.follow(acme.URL)
	before := trustOf(w, "a")
	acme.serve(acme.sign("a", time.Hour))
	w.admin.do("POST", source+"/sync", nil).has("/status/state", "ok")
	same(t, "trust", []string{before, trustOf(w, "a")}, "unverified; reason=PROOF_EXPIRED", "verified")
}

func TestASourceSyncsBeforeAProofExpiresAndRenewalsAreNotAudited(t *testing.T) {
	t.Parallel()
	w, acme := start(t, signedEdition), startSigner(t)
	acme.serve(acme.sign("a", 20*time.Minute))
	source := w.admin.follow(acme.URL)
	nextSyncIn := func(least, most time.Duration) {
		t.Helper()
		synced := w.admin.do("POST", source+"/sync", nil).has("/status/state", "ok")
		next, _ := time.Parse(time.RFC3339, synced.text("/next_sync_at"))
		if wait := time.Until(next); wait < least || wait > most {
			t.Errorf("the next sync is in %s, want %s to %s", wait, least, most)
		}
	}
	nextSyncIn(5*time.Minute, 10*time.Minute) // with the descriptor not modified
	before := w.stranger.get("/skills/a").header.Get("ETag")
	acme.serve(acme.sign("a", 24*time.Hour))
	nextSyncIn(50*time.Minute, time.Hour)
	if w.stranger.get("/skills/a").header.Get("ETag") == before {
		t.Error("the proof was not renewed")
	}
	w.admin.get("/audit?action=skill.renew").has("/items", "[]")

	acme.key, _ = proof.GenerateKey("org_acme#two")
	acme.publishKey(false)
	w.admin.publish(acme.sign("a", time.Hour)).is(200)
	w.admin.get("/audit?action=skill.renew").has("/items/0/target", "a")
}
