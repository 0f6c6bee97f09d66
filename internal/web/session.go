package web

import (
	"encoding/base64"
	"errors"
	"net/http"
	"net/url"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/skillregistry/skill-registry/internal/gate"
	"github.com/skillregistry/skill-registry/internal/service/auth"
	"github.com/skillregistry/skill-registry/policy"
	"github.com/skillregistry/skill-registry/skill"
	"github.com/skillregistry/skill-registry/wire"
)

const (
	// The cookie holds the token itself, so replicas share no state and revoking the token ends the session.
	cookieName = "registry_session"
	// maxTokenBytes is what fits a cookie once encoded. A browser drops a longer one silently.
	maxTokenBytes = 3000

	signInPath  = "/ui/sign-in"
	signOutPath = "/ui/sign-out"
)

func (s *site) mountSignIn(router *echo.Echo, withSession, without echo.MiddlewareFunc) {
	router.Match(reads, signInPath, s.handle(withSession, (*visit).signInPage))
	router.Match(posts, signInPath, s.handle(without, despiteSession((*visit).signIn)))
	router.Match(posts, signOutPath, s.handle(without, (*visit).signOut))
}

func (s *site) admitByCookie() echo.MiddlewareFunc {
	return gate.ByCredentials(s.gate.Service.Auth.Begin, cookieCredentials)
}

// cookieCredentials reads the token in the cookie. A cookie that is there but unusable is refused,
// so that nobody takes the anonymous view for their own.
func cookieCredentials(r *http.Request) (auth.Credentials, error) {
	cookie, err := r.Cookie(cookieName)
	if errors.Is(err, http.ErrNoCookie) {
		return auth.Credentials{}, nil
	}
	token, err := base64.RawURLEncoding.DecodeString(cookie.Value)
	if err != nil || len(token) == 0 {
		return auth.Credentials{}, policy.BadCredential()
	}
	return auth.Credentials{Secret: string(token)}, nil
}

func (v *visit) hasCookie() bool {
	_, err := v.Request.Cookie(cookieName)
	return err == nil
}

// despiteSession is for a page that needs no session, and was admitted without one. It finds out
// who is signed in if it can, and answers all the same.
func despiteSession(answer func(*visit) error) func(*visit) error {
	return func(v *visit) error {
		credentials, err := cookieCredentials(v.Request)
		if err == nil && v.hasCookie() {
			v.Session, err = v.site.gate.Service.Auth.Begin(v.Context(), credentials)
		}
		if errors.Is(err, skill.CodeAuthRequired) {
			v.endSession(err)
		}
		return answer(v)
	}
}

// endSession notes that the request's cookie, if it has one, was refused.
func (v *visit) endSession(refusal error) {
	if v.hasCookie() {
		credentials, _ := cookieCredentials(v.Request) // none are explained like unknown ones
		v.Session, v.ended = auth.Session{}, v.explain(credentials, refusal)
	}
}

// explain says why credentials were refused, more exactly than the API does.
func (v *visit) explain(credentials auth.Credentials, refusal error) string {
	if disabled, _ := v.site.gate.Service.Auth.Disabled(v.Context(), credentials); disabled { // if it fails, the refusal says enough
		return "your account is disabled, and only the registry's admin can enable it"
	}
	_, failure := v.Failure(refusal)
	return failure.Message
}

// A visitor is what every page says about the session.
type visitor struct {
	// SignedIn may be true with no Account, if the request was refused before its cookie was read.
	SignedIn bool
	Account  string
	Ended    string
	// Unseen names the skills that are hidden only because the token lacks the scope read.
	Unseen string
}

func (v *visit) visitor() visitor {
	who := visitor{SignedIn: v.hasCookie() && v.ended == "", Account: v.Session.Account, Ended: v.ended}
	switch {
	case v.Session.Anonymous() || v.Session.Has(wire.ScopeRead):
	case v.Session.Has(wire.ScopePublish):
		who.Unseen = "the skills that other accounts share with you"
	default:
		who.Unseen = "your account's private skills, and those that others share with you,"
	}
	return who
}

type signInForm struct {
	Next  string
	Stale bool // the request's cookie no longer works
	Error string
}

func (v *visit) signInPage() error {
	return v.show(http.StatusOK, "sign-in", "Sign in", signInForm{Next: v.here()})
}

func (v *visit) signIn() error {
	form, err := v.readSessionForm()
	if err != nil {
		return err
	}
	again := func(status int, message string) error {
		return v.show(status, "sign-in", "Sign in", signInForm{Next: localPath(form.Get("next")), Stale: v.ended != "", Error: message})
	}
	token := strings.TrimSpace(form.Get("token"))
	switch {
	case token == "":
		return again(http.StatusBadRequest, "enter a token")
	case len(token) > maxTokenBytes:
		return again(http.StatusBadRequest, "that token is too long for a browser's cookie")
	}
	credentials, before := auth.Credentials{Secret: token}, v.Session
	err = v.Authenticate(v.site.gate.Service.Auth.Begin, credentials)
	v.Session = before // it lives on if the token is refused
	if errors.Is(err, skill.CodeAuthRequired) {
		return again(v.refuse(err).Status, v.explain(credentials, err))
	} else if err != nil {
		return err
	}
	v.setCookie(token)
	return v.redirect(form.Get("next"))
}

func (v *visit) signOut() error {
	form, err := v.readSessionForm()
	if err != nil {
		return err
	}
	v.setCookie("")
	// This empties the back/forward cache where forget.js can't run. Browsers heed it only on https and loopback.
	v.Writer.Header().Set("Clear-Site-Data", `"cache"`)
	return v.redirect(form.Get("next"))
}

func (v *visit) readSessionForm() (url.Values, error) {
	return v.readForm(32<<10, func() error { return policy.TooLarge("form", "32 KiB") })
}

// setCookie stores a token, or with none removes the cookie.
func (v *visit) setCookie(token string) {
	cookie := &http.Cookie{ //nolint:gosec // Secure follows the scheme, or signing in on plain http couldn't work
		Name: cookieName, Value: base64.RawURLEncoding.EncodeToString([]byte(token)), Path: v.site.link("/"),
		HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: strings.HasPrefix(v.BaseURL, "https:"),
	}
	if token == "" {
		cookie.MaxAge = -1
	}
	http.SetCookie(v.Writer, cookie)
}
