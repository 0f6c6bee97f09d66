package web

import (
	"github.com/skillregistry/skill-registry/policy"
	"github.com/skillregistry/skill-registry/skill"
)

type homePage struct {
	*listing
	// Fresh is true before any search, filter or paging.
	Fresh   bool
	BaseURL string
	Edition skill.Edition
}

func (v *visit) home() error {
	l, err := v.browse("/")
	if err != nil {
		return err
	}
	title := "Find a skill"
	if l.Text != "" {
		title = excerpt(60, policy.Redact(l.Text))
	}
	return v.show(l.status(), "home", title, homePage{l, l.State.values.Encode() == "", v.BaseURL, v.site.edition()})
}
