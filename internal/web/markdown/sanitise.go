package markdown

import (
	"regexp"

	"github.com/yuin/goldmark/ast"
	extended "github.com/yuin/goldmark/extension/ast"
)

// safeTarget leaves out relative links too, which would lead into the registry. It is matched
// before entities are decoded, so none can spell a scheme.
var safeTarget = regexp.MustCompile(`^(?i:https?://|mailto:)`)

// A sanitiser makes a parsed text fit to be part of a page.
type sanitiser struct {
	source []byte
	// linkBytes is what links may still add up to. A reference repeats its target at each use.
	linkBytes int
	inLink    bool
}

// children reports false if the text is nested too deeply to be read.
func (s *sanitiser) children(parent ast.Node, depth int) bool {
	const deepest = 16
	for node := parent.FirstChild(); node != nil; {
		next, inLink := node.NextSibling(), s.inLink
		s.inLink = inLink || node.Kind() == ast.KindLink || node.Kind() == ast.KindImage
		if depth > deepest || !s.children(node, depth+1) {
			return false
		}
		s.inLink = inLink
		s.clean(node)
		node = next
	}
	return true
}

func (s *sanitiser) clean(node ast.Node) {
	switch n := node.(type) {
	case *ast.Image: // loading it would tell its host who reads the page
		link := ast.NewLink()
		link.Destination = n.Destination
		n.Parent().InsertBefore(n.Parent(), n, link)
		link.AppendChild(link, n)
		unwrap(n)
		s.clean(link)
	case *ast.Link:
		if n.Title = nil; !n.HasChildren() || !s.allow(n, n.Destination) {
			unwrap(n)
		}
	case *ast.AutoLink:
		if !s.allow(n, n.URL(s.source)) {
			n.Parent().ReplaceChild(n.Parent(), n, ast.NewString([]byte("<"+string(n.Label(s.source))+">")))
		}
	case *ast.Heading: // below the page's own
		n.Level = min(n.Level+2, 6)
		n.SetAttributeString("dir", "auto")
	case *ast.Paragraph, *ast.List:
		n.SetAttributeString("dir", "auto")
	case *extended.Table: // it may scroll
		n.SetAttributeString("tabindex", "0")
	}
}

// allow reports whether a link may stay one, and marks it as a stranger's.
func (s *sanitiser) allow(link ast.Node, target []byte) bool {
	if s.linkBytes -= len(target); s.linkBytes < 0 || s.inLink || !safeTarget.Match(target) {
		return false
	}
	link.SetAttributeString("rel", "nofollow ugc noreferrer")
	return true
}

// unwrap puts a node's children in its place.
func unwrap(node ast.Node) {
	parent := node.Parent()
	for child := node.FirstChild(); child != nil; child = node.FirstChild() {
		parent.InsertBefore(parent, node, child)
	}
	parent.RemoveChild(parent, node)
}
