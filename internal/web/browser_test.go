package web_test

import (
	"os"
	"strings"
	"testing"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/skillregistry/skill-registry/wire"
)

// These tests are not parallel, so that one browser runs at a time.

func TestBrowserWithoutJavaScript(t *testing.T) {
	r := start(t, demo)
	r.publish("a/secret", fields{"access": "private"})
	b := launch(t, r)
	must(chromedp.Call(b.ctx, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true}))(t)

	b.open("/")
	b.follow(`.facets a[href="/?type=api"]`)
	b.load(typeInto("#q", "will it rain tomorrow\n"))
	if got := eval[string](b, "location.search"); got != "?q=will+it+rain+tomorrow&type=api" {
		t.Errorf("the search is at %s", got)
	}
	b.sees(".facets [aria-current]", "api")
	b.follow(".skills h3 a")
	b.sees("h1", "Weather Forecast")
	b.sees("#use", "registry invoke")
	b.do(click("label[for=use-curl]"), chromedp.KeyEvent(kb.ArrowRight))
	b.sees("#use", "client.New")
	if shown := eval[string](b, "document.querySelector('#use').innerText"); strings.Contains(shown, "registry invoke") || strings.Contains(shown, "Copy") {
		t.Errorf("another tab, or a button that can't work, is shown: %s", shown)
	}

	b.follow(".history .changes")
	b.sees(".change", "breaking", `required input "change" was added`)
	b.load(typeInto("[name=from]", kb.ArrowDown), click(".compare button"))
	b.sees("h1", "from 1.0.0 to 2.0.0")

	b.open("/?access=private")
	b.sees("#results", "No skill matches")
	b.follow("#sign-in")
	b.load(typeInto("#token", r.AdminToken+"\n"))
	b.sees("#results", "Name of a/secret")
	if got := eval[string](b, "document.cookie"); got != "" {
		t.Errorf("a script can read the cookie %s", got)
	}
	b.follow("#sign-out")
	b.open("/?access=private")
	b.sees("#results", "No skill matches")

	b.follow(`nav a[href="/ui/validate"]`)
	b.load(typeInto("#descriptor", "{\n\"id\": \"a\",\n\"name\" oops}"), click("#check"))
	b.sees(".source li.error", "3", `"name" oops`, "Error")
}

func TestBrowserCopiesASnippetAndSkipsToContent(t *testing.T) {
	b := launch(t, start(t, demo))
	b.open("/ui/skills/demo/weather-forecast")
	b.do(chromedp.KeyEvent(kb.Tab))
	b.sees(":focus", "Skip to content")

	for _, name := range []string{"clipboard-read", "clipboard-write"} {
		must(chromedp.CallBrowser(b.ctx, cdpbrowser.SetPermission, cdpbrowser.SetPermissionParams{
			Permission: &cdpbrowser.PermissionDescriptor{Name: name}, Setting: cdpbrowser.PermissionSettingGranted,
		}))(t)
	}
	const button = "#use-curl + label + .code .copy"
	b.do(click("label[for=use-curl]"), click(button))
	b.do(chromedp.Poll[chromedp.Void](`document.querySelector("` + button + `").innerText != "Copy"`))
	if got, want := eval[string](b, "navigator.clipboard.readText()"), "curl '"+b.url+"/skills/demo/weather-forecast?version=2.0.0'"; got != want {
		t.Errorf("the clipboard holds %q, want %q", got, want)
	}
}

func TestBrowserTriesTheAPIReference(t *testing.T) {
	b := launch(t, start(t, demo))
	b.open("/docs")
	const list, reply = ".opblock-get:has([data-path='/skills']) ", ".live-responses-table .response"
	b.do(click(list+".opblock-summary-control"), click(list+".try-out__btn"), click(list+".execute"), chromedp.WaitVisible(chromedp.CSS(reply)))
	b.sees(list+".request-url", b.url+"/skills")
	b.sees(reply, "200", `"total"`)
}

func TestBrowserKeepsAnyTextReadableAndInPlace(t *testing.T) {
	const markup = `"'><script>console.error("ran")</script><img src=x class=injected>`
	long := strings.Repeat("W", 200)
	r := start(t, demo)
	for version, text := range map[string]string{"1.0.0": markup, "2.0.0-" + long[:100]: long, "3.0.0": "ترجمة النصوص \u202e天気予報 " + markup} {
		parameters := []fields{{"name": text, "type": text, "description": text, "required": true, "default": text, "schema": fields{"title": text}}}
		r.publish("a/"+long, fields{
			"version": version, "name": text, "description": strings.Repeat(text, 5), "tags": []string{text, "odd"}, "inputs": parameters,
			"provider": fields{"name": text, "contact": text, "url": "https://acme.example/" + long},
			"output":   fields{"content_type": text, "description": text},
			"auth":     fields{"type": "custom", "description": text, "custom": fields{"instructions": text, "parameters": parameters}},
		})
		r.setStatus("a/"+long, version, wire.Deprecated, text)
	}
	must(r.admin.CreateDomain(t.Context(), wire.NewDomain{Domain: strings.ToLower(long[:60]) + ".example"}))(t)
	b := launch(t, r)
	b.open("/ui/sign-in")
	b.load(typeInto("#token", r.AdminToken+"\n"))

	faults := string(must(os.ReadFile("testdata/faults.js"))(t))
	odd := "/ui/skills/a/" + long
	for _, path := range []string{
		"/", "/?q=" + long + "&tag=" + long, odd, odd + "?version=1.0.0", odd + "?version=2.0.0-" + long[:100], odd + "/-/versions",
		odd + "/-/diff?from=2.0.0-" + long[:100], "/ui/accounts/admin?tag=odd", "/ui/skills/demo/meeting-transcribe", "/ui/validate", "/ui/sign-in",
	} {
		b.open(path)
		for scheme, width := range map[string]int64{"light": 320, "dark": 1280} {
			b.prefer(scheme)
			b.do(chromedp.EmulateViewport(width, 800))
			for _, fault := range eval[[]string](b, faults) {
				t.Errorf("%.60s, %s and %d wide: %s", path, scheme, width, fault)
			}
		}
	}
	b.open(odd + "?version=1.0.0")
	b.sees("h1", markup)
}
