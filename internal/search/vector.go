package search

import (
	"encoding/binary"
	"math"
)

// A Vector is the direction of a text's meaning. It has a byte for each dimension, padded to whole
// blocks, and then the factor that gives it a length of 1. Bytes rank as well as floats, in a quarter of the memory.
type Vector string

const (
	blockBytes = 32
	scaleBytes = 4
)

// NewVector quantises a model's output, which may have any length.
func NewVector(values []float32) Vector {
	var largest, squares float64
	for _, value := range values {
		largest = max(largest, math.Abs(float64(value)))
	}
	padded := (len(values) + blockBytes - 1) / blockBytes * blockBytes
	bytes := make([]byte, padded+scaleBytes)
	if !(largest > 0) || math.IsInf(largest, 0) { // it points nowhere, and so is near nothing
		return Vector(bytes)
	}
	for i, value := range values {
		step := math.Round(float64(value) / largest * math.MaxInt8)
		bytes[i], squares = byte(int8(step)), squares+step*step //nolint:gosec // the two's complement is meant
	}
	binary.LittleEndian.PutUint32(bytes[padded:], math.Float32bits(float32(1/math.Sqrt(squares))))
	return Vector(bytes)
}

// Valid reports whether some bytes have the form of a Vector.
func (v Vector) Valid() bool {
	return len(v) > blockBytes && len(v)%blockBytes == scaleBytes && v.scale() >= 0 && v.scale() <= 1
}

func (v Vector) scale() float32 {
	return math.Float32frombits(binary.LittleEndian.Uint32([]byte(v[len(v)-scaleBytes:])))
}

// cosine compares two vectors of one length, and meanwhile fetches the one that is wanted next.
func (v Vector) cosine(w, next Vector) float32 {
	n := len(v) - scaleBytes
	return max(-1, min(1, float32(dot(string(v[:n]), string(w[:n]), string(next)))*v.scale()*w.scale()))
}

func portableDot(a, b string) (sum int32) {
	b = b[:len(a)]
	for i := range len(a) {
		sum += int32(int8(a[i])) * int32(int8(b[i])) //nolint:gosec // the two's complement is meant
	}
	return sum
}
