package proof

// A Reason says why a document is not verified.
type Reason string

// The failures, in the order in which they are looked for.
const (
	MissingProof         Reason = "MISSING_PROOF"
	MissingProviderFayID Reason = "MISSING_PROVIDER_FAY_ID"
	InvalidProviderFayID Reason = "INVALID_PROVIDER_FAY_ID"
	KIDProviderMismatch  Reason = "KID_PROVIDER_MISMATCH"
	InvalidTimestamps    Reason = "INVALID_TIMESTAMPS"
	NotYetValid          Reason = "PROOF_NOT_YET_VALID"
	Expired              Reason = "PROOF_EXPIRED"
	MissingKeyDocument   Reason = "MISSING_FAYID_DOCUMENT"
	SubjectMismatch      Reason = "FAYID_SUBJECT_MISMATCH"
	OriginMismatch       Reason = "ORIGIN_MISMATCH"
	KeyNotFound          Reason = "KEY_NOT_FOUND"
	KeyRevoked           Reason = "KEY_REVOKED"
	KeyExpired           Reason = "KEY_EXPIRED"
	MalformedJWS         Reason = "MALFORMED_JWS"
	InvalidJWSHeader     Reason = "INVALID_JWS_HEADER"
	InvalidJWSSignature  Reason = "INVALID_JWS_SIGNATURE"
)

// Fatal reports whether the failure is a sign of forgery. Such a skill is never invoked, where
// one with any other failure may be if a person confirms it.
func (r Reason) Fatal() bool {
	switch r {
	case KIDProviderMismatch, SubjectMismatch, OriginMismatch, KeyRevoked, InvalidJWSSignature:
		return true
	default:
		return false
	}
}

// Explain says in words what the failure means, or returns "" for an unknown one.
func (r Reason) Explain() string {
	return map[Reason]string{
		MissingProof:         "the document has no proof",
		MissingProviderFayID: "provider.fay_id is missing",
		InvalidProviderFayID: "provider.fay_id is not a fay id",
		KIDProviderMismatch:  "proof.kid does not name a key of provider.fay_id",
		InvalidTimestamps:    "proof.issued_at and proof.expires_at are not two UTC times in order",
		NotYetValid:          "proof.issued_at is in the future",
		Expired:              "proof.expires_at has passed",
		MissingKeyDocument:   "the provider's key document could not be had",
		SubjectMismatch:      "the key document's fay_id is not provider.fay_id",
		OriginMismatch:       "provider.url, the key document and the document's other URLs do not share one origin",
		KeyNotFound:          "the key document has no Ed25519 key named proof.kid",
		KeyRevoked:           "the provider has revoked the key",
		KeyExpired:           "the key has expired",
		MalformedJWS:         "proof.jws is not a detached compact JWS",
		InvalidJWSHeader:     "the header of proof.jws does not hold the proof's alg and kid",
		InvalidJWSSignature:  "the signature does not match the document",
	}[r]
}
