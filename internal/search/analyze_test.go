package search

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
)

func TestSplit(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ name, text, want string }{
		{"separators split", "get_stock-price.v/x", "get stock price v x"},
		{"camelCase gives parts and the whole", "getWeather", "get weather getweather"},
		{"an acronym ends before a word", "HTTPServer", "http server httpserver"},
		{"an acronym keeps its plural", "URLs listIDsFor", "urls list ids for listidsfor"},
		{"digits are a part", "base64 2024", "base 64 base64 2024"},
		{"languages keep their signs", "C++, C#", "c c++ c c#"},
		{"accents go, composed or not", "Météo me\u0301te\u0301o", "meteo meteo"},
		{"special letters are spelled out", "Straße Œuvre Łódź", "strasse oeuvre lodz"},
		{"full width and ligatures are plain", "ＰＤＦ ﬁle", "pdf file"},
		{"a trademark sign isn't letters", "Acme™", "acme"},
		{"Greek has one sigma", "ΟΔΟΣ οδός", "οδοσ οδοσ"},
		{"Russian keeps й but not ё", "Новый ёж", "новый еж"},
		{"Chinese gives characters and pairs", "查天气", "查 查天 天 天气 气"},
		{"kana gives pairs and keeps voicing", "ﾃﾞｰﾀ", "デー ータ"},
		{"scripts part without spaces", "用API查", "用 api 查"},
		{"Hindi keeps its vowels", "मौसम", "मौसम"},
		{"broken UTF-8 separates", "one\xfftwo\x00", "one two"},
		{"a long word is cut between characters", "a" + strings.Repeat("я", 99), "a" + strings.Repeat("я", 31)},
		{"punctuation has no words", " ?! ", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			var got []string
			for _, w := range new(splitter).split(c.text) {
				got = append(got, string(w.text))
			}
			if strings.Join(got, " ") != c.want {
				t.Errorf("split(%q) = %q, want %q", c.text, got, c.want)
			}
		})
	}
}

func TestEditDistance(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		a, b string
		want int
	}{
		{"weather", "weather", 0},
		{"wether", "weather", 1},
		{"weahter", "weather", 1},
		{"weathor", "weather", 1},
		{"weatherr", "weather", 1},
		{"wethor", "weather", 2},
		{"пагода", "погода", 1},
		{"wall", "weather", 3},
	} {
		if got := min(3, editDistance([]rune(c.a), []rune(c.b), 2)); got != c.want {
			t.Errorf("editDistance(%q, %q) = %d, want %d", c.a, c.b, got, c.want)
		}
	}
}

func TestAnalyzerAgreesWithAnalyzeAndStaysBounded(t *testing.T) {
	t.Parallel()
	analyzer := NewAnalyzer()
	for i := range maxCachedWords + 100 {
		text := Text{ID: fmt.Sprint(i), Name: "The flights", Description: "Books the flight"}
		if got, want := analyzer.Analyze(text), Analyze(text); !reflect.DeepEqual(got, want) {
			t.Fatalf("skill %d: got %v, want %v", i, got, want)
		}
	}
	if len(analyzer.words) > maxCachedWords {
		t.Errorf("the analyzer holds %d words", len(analyzer.words))
	}
}
