package web

import (
	"bytes"
	"net/http"
	"net/url"

	"github.com/skillregistry/skill-registry/internal/gate"
	"github.com/skillregistry/skill-registry/internal/service/request"
	"github.com/skillregistry/skill-registry/policy"
	"github.com/skillregistry/skill-registry/skill"
)

// contentPolicy allows nothing inline and nothing from another host.
const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// A visit is one request for a page.
type visit struct {
	*gate.Exchange
	site  *site
	query url.Values
}

// A frame is what every page has around its content.
type frame struct {
	Name    string // of the template
	Title   string
	Account string // who is signed in, if anyone
	Next    string // where signing in should lead back to
	Content any
}

// show answers with a page. The page depends on nothing but the request and content, so that two
// callers who may see the same things get the same bytes.
func (v *visit) show(status int, name, title string, content any) error {
	var body bytes.Buffer
	f := frame{Name: name, Title: title, Account: v.Session.Account, Next: v.here(), Content: content}
	if err := v.site.pages[name].ExecuteTemplate(&body, "layout.html", f); err != nil {
		return err
	}
	h := v.Writer.Header()
	h.Set("Content-Security-Policy", contentPolicy)
	h.Set("Referrer-Policy", "same-origin")
	h.Set("Vary", "Cookie")
	if _, err := v.Request.Cookie(cookieName); err == nil {
		h.Set("Cache-Control", privateReply)
		v.Writer = keptPrivate{v.Writer}
	}
	return v.Send(status, []string{"text/html; charset=utf-8"}, body.Bytes())
}

const privateReply = "private, no-store"

// keptPrivate gives a signed-in caller's refusals the Cache-Control of its pages.
type keptPrivate struct{ http.ResponseWriter }

func (k keptPrivate) WriteHeader(status int) {
	k.Header().Set("Cache-Control", privateReply)
	k.ResponseWriter.WriteHeader(status)
}

// here returns the page's own path and query, below the registry's root.
func (v *visit) here() string {
	u := url.URL{Path: v.Request.URL.Path, RawQuery: v.Request.URL.RawQuery}
	if u.Path == signInPath || u.Path == signOutPath {
		return localPath(v.query.Get("next"))
	}
	return localPath(u.RequestURI())
}

type problem struct {
	Status   int
	Headline string
	Message  string
	Fields   []skill.FieldError
	Hidden   bool // whether signing in might show what was not found
}

// showProblem answers with the page for a refusal.
func (v *visit) showProblem(err error) error {
	status, refusal := v.Refuse(err)
	if status == http.StatusUnauthorized {
		_, noCookie := v.Request.Cookie(cookieName)
		return v.show(status, "sign-in", "Sign in", signInForm{Next: v.here(), Stale: noCookie == nil})
	}
	p := problem{Status: status, Headline: http.StatusText(status), Message: refusal.Message, Fields: refusal.Fields()}
	switch refusal.Code {
	case skill.CodeSkillNotFound:
		p.Headline, p.Hidden = "Skill not found", v.Session.Anonymous()
	case skill.CodeInternal:
		p.Message = "the registry failed, and logged why under the id in this reply's X-Request-Id header"
	}
	return v.show(status, "problem", p.Headline, p)
}

// readForm returns the fields of a posted form of at most the given size.
func (v *visit) readForm(most int, tooLarge func() error) (url.Values, error) {
	body, err := v.ReadBody(v.Request, most, tooLarge)
	if err != nil {
		return nil, err
	}
	form, err := url.ParseQuery(string(body))
	if err != nil {
		return nil, policy.Invalid("", "the body is not a URL-encoded form", "a form", "something else")
	}
	return form, nil
}

// checkQuery refuses what the service must never be given as text. Unlike the API, it lets unknown
// parameters pass, as links pick them up on their way.
func (v *visit) checkQuery() error {
	text, err := url.QueryUnescape(v.Request.URL.RawQuery)
	if err != nil || !request.IsText(text) {
		return policy.Invalid("", "the query must be percent-encoded UTF-8 without NUL", "a query of text", "something else")
	}
	return nil
}
