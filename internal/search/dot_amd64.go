package search

import "golang.org/x/sys/cpu"

func dot(a, b, next string) int32 {
	if cpu.X86.HasAVX2 {
		return dotAVX2(a, b, next)
	}
	return portableDot(a, b)
}

// dotAVX2 needs a and b to have the same length, of one or more whole blocks.
//
//go:noescape
func dotAVX2(a, b, next string) int32
