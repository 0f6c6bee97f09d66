package store

import (
	"time"

	"github.com/skillregistry/skill-registry/policy"
	"github.com/skillregistry/skill-registry/wire"
)

type auditRow struct {
	by                               policy.Caller
	action, account, target, details string
}

// Audit records a change to an account's property, in this transaction. Details may be nil.
// They must hold no secret, and nothing from a descriptor but its version, as that may be erased.
func (tx *Tx) Audit(by policy.Caller, action, account, target string, details any) {
	row := auditRow{by: by, action: action, account: account, target: target}
	if details != nil {
		row.details = jsonText(details)
	}
	tx.wrote = true
	tx.audit = append(tx.audit, row)
}

func (tx *Tx) queueAudit() {
	tx.batch.Queue(`
		INSERT INTO audit
		SELECT $1, n, actor, credential, subject, action, account, target, nullif(details, '')::jsonb
		FROM unnest($2::text[], $3::text[], $4::text[], $5::text[], $6::text[], $7::text[], $8::text[])
			WITH ORDINALITY AS r (actor, credential, subject, action, account, target, details, n)`,
		tx.now,
		column(tx.audit, func(r auditRow) string { return r.by.Account }),
		column(tx.audit, func(r auditRow) string { return r.by.Credential }),
		column(tx.audit, func(r auditRow) string { return r.by.Subject }),
		column(tx.audit, func(r auditRow) string { return r.action }),
		column(tx.audit, func(r auditRow) string { return r.account }),
		column(tx.audit, func(r auditRow) string { return r.target }),
		column(tx.audit, func(r auditRow) string { return r.details }))
}

// An AuditFilter selects records. Empty fields select all.
type AuditFilter struct {
	Account, Actor, Credential string
	Action                     string // an action, or the part of one before its dot
	Target                     string
	Since, Until               time.Time
}

// An AuditPosition is a place in the filtered log: after the first Skip records of a time.
// A row number would tell an account how much the others have done.
type AuditPosition struct {
	Time time.Time `json:"time"`
	Skip int       `json:"skip"`
}

// AuditRecords returns records from a position, newest first.
func (tx *Tx) AuditRecords(f AuditFilter, from AuditPosition, limit int) ([]wire.AuditRecord, error) {
	owned := `account = $1`
	if f.Account == "" {
		owned = `$1 = ''`
	}
	return query[wire.AuditRecord](tx, `
		SELECT jsonb_strip_nulls(to_jsonb(a)) || jsonb_build_object('time', at) FROM audit a
		WHERE `+owned+` AND $2 IN ('', actor) AND $3 IN ('', credential) AND $4 IN ('', action, split_part(action, '.', 1)) AND $5 IN ('', lower(target))
			AND at >= $6 AND at < coalesce($7::timestamptz, 'infinity') AND at <= coalesce($8::timestamptz, 'infinity')
		ORDER BY at DESC, n DESC OFFSET $9 LIMIT $10`,
		f.Account, f.Actor, f.Credential, f.Action, policy.Key(f.Target), f.Since, optional(f.Until), optional(from.Time), from.Skip, limit)
}
