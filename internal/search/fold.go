package search

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// unaccent removes accents and unifies width and ligatures. It keeps letter
// case, which marks the parts of a camelCase word.
func unaccent(text string) string {
	if isASCII(text) {
		return text
	}
	plain := make([]byte, 0, len(text))
	var previous rune
	for _, r := range norm.NFKD.String(strings.Map(dropTrademark, text)) {
		// Russian й is a letter of its own, and the stemmer needs it.
		shortI := r == '\u0306' && unicode.ToLower(previous) == 'и'
		if shortI || !isOptionalMark(r) {
			plain = utf8.AppendRune(plain, r)
		}
		previous = r
	}
	return string(norm.NFC.Bytes(plain))
}

// dropTrademark keeps "Acme™" from being decomposed into "AcmeTM".
func dropTrademark(r rune) rune {
	if r == '™' || r == '℠' {
		return -1
	}
	return r
}

// isOptionalMark reports whether people often leave r out when they type. That
// isn't so for the marks of kana or of Indic scripts, which change the word.
func isOptionalMark(r rune) bool {
	const endOfArabic = '\u06ff' // Latin, Greek, Cyrillic and Hebrew marks come before it.
	switch {
	case r == '\u00ad': // soft hyphen
		return true
	case r <= endOfArabic:
		return r >= '\u0300' && unicode.Is(unicode.Mn, r)
	default:
		return unicode.Is(unicode.Variation_Selector, r)
	}
}

// appendLower appends text in lower case, spelling out the letters that
// Unicode doesn't decompose.
func appendLower(dst []byte, text string) []byte {
	for _, r := range text {
		if r < utf8.RuneSelf {
			if 'A' <= r && r <= 'Z' {
				r += 'a' - 'A'
			}
			dst = append(dst, byte(r)) //nolint:gosec // ASCII
			continue
		}
		// Going through upper case unifies ς with σ, and ı with i.
		switch r = unicode.ToLower(unicode.ToUpper(r)); r {
		case 'ß':
			dst = append(dst, "ss"...)
		case 'æ':
			dst = append(dst, "ae"...)
		case 'œ':
			dst = append(dst, "oe"...)
		case 'ø':
			dst = append(dst, 'o')
		case 'ł':
			dst = append(dst, 'l')
		case 'đ':
			dst = append(dst, 'd')
		default:
			dst = utf8.AppendRune(dst, r)
		}
	}
	return dst
}

// appendExact appends the form in which whole ids and names are compared.
func appendExact(dst []byte, text string) []byte {
	return appendLower(dst, strings.TrimSpace(unaccent(text)))
}

func isASCII(text string) bool {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}
