package web

import (
	"encoding/base64"
	"errors"
	"net/http"
	"net/url"
	"path"
	"strings"

	"github.com/skillregistry/skill-registry/internal/service/auth"
	"github.com/skillregistry/skill-registry/policy"
	"github.com/skillregistry/skill-registry/skill"
)

const (
	// The cookie holds the token itself, so replicas share no state and revoking the token ends the session.
	cookieName = "registry_session"
	// maxTokenBytes is what fits a cookie once encoded. A browser drops a longer one silently.
	maxTokenBytes = 3000

	signInPath  = "/ui/sign-in"
	signOutPath = "/ui/sign-out"
)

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
		return v.show(status, "sign-in", "Sign in", signInForm{Next: localPath(form.Get("next")), Error: message})
	}
	token := strings.TrimSpace(form.Get("token"))
	switch {
	case token == "":
		return again(http.StatusBadRequest, "enter a token")
	case len(token) > maxTokenBytes:
		return again(http.StatusBadRequest, "that token is too long for a browser's cookie")
	}
	if err := v.Authenticate(v.site.gate.Service.Auth.Begin, auth.Credentials{Secret: token}); errors.Is(err, skill.CodeAuthRequired) {
		status, refusal := v.Refuse(err)
		return again(status, refusal.Message)
	} else if err != nil {
		return err
	}
	v.leaveWithCookie(token, form.Get("next"))
	return nil
}

func (v *visit) signOut() error {
	form, err := v.readSessionForm()
	if err == nil {
		v.leaveWithCookie("", form.Get("next"))
	}
	return err
}

func (v *visit) readSessionForm() (url.Values, error) {
	return v.readForm(32<<10, func() error { return policy.TooLarge("form", "32 KiB") })
}

// leaveWithCookie stores a token, or with none removes the cookie, and redirects to one of our pages.
func (v *visit) leaveWithCookie(token, next string) {
	cookie := &http.Cookie{ //nolint:gosec // Secure follows the scheme, or signing in on plain http couldn't work
		Name: cookieName, Value: base64.RawURLEncoding.EncodeToString([]byte(token)), Path: v.site.link("/"),
		HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: strings.HasPrefix(v.BaseURL, "https:"),
	}
	if token == "" {
		cookie.MaxAge = -1
	}
	http.SetCookie(v.Writer, cookie)
	v.Writer.Header().Set("Cache-Control", privateReply)
	v.Writer.Header().Set("Location", v.site.link(localPath(next)))
	v.Writer.WriteHeader(http.StatusSeeOther)
}

// localPath returns target if it is one of these pages, and otherwise the front page.
func localPath(target string) string {
	u, err := url.Parse(target)
	if err != nil || u.Scheme != "" || u.Host != "" || u.Path != path.Clean(u.Path) || strings.Contains(u.Path, `\`) ||
		u.Path != "/" && u.Path != "/docs" && !strings.HasPrefix(u.Path, "/ui/") {
		return "/"
	}
	return (&url.URL{Path: u.Path, RawQuery: u.Query().Encode()}).RequestURI()
}
