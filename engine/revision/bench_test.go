package revision

import (
	"fmt"
	"math/rand/v2"
	"os"
	"testing"

	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/model"
	"kindred.dev/kindred/engine/store"
)

// BenchmarkRevision moves a model of 20 million interactions, beside a plain write of as many bytes.
func BenchmarkRevision(b *testing.B) {
	const users, items, perUser = 200_000, 25_000, 100
	m := &model.Model{
		Settings:     model.Settings{}.WithDefaults(),
		Interactions: &matrix.Interactions{Users: numbered(users), Items: numbered(items), ByUser: scattered(users, items, perUser)},
		Table:        scattered(items, items, model.DefaultK),
	}
	s, manifest := store.Folder(b.TempDir()), &Manifest{}
	check(b, Write(b.Context(), s, m, manifest))
	run := func(name string, step func(b *testing.B)) {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(manifest.Size())
			b.ReportAllocs()
			for b.Loop() {
				step(b)
			}
		})
	}
	content := make([]byte, manifest.Size())
	run("os.WriteFile", func(b *testing.B) { check(b, os.WriteFile(b.TempDir()+"/plain", content, 0o600)) })
	run("Write", func(b *testing.B) { check(b, Write(b.Context(), store.Folder(b.TempDir()), m, &Manifest{})) })
	run("Open", func(b *testing.B) {
		r, err := Open(b.Context(), s)
		check(b, err)
		check(b, r.Close())
	})
}

func numbered(count int) matrix.IDs {
	ids := make([]string, count)
	for i := range ids {
		ids[i] = fmt.Sprint(i)
	}
	return matrix.NewIDs(ids...)
}

func scattered(height, width, perRow int) *matrix.CSR {
	m, random := &matrix.CSR{Width: width}, rand.New(rand.NewPCG(1, 1))
	row, stride := matrix.Row{Index: make([]int32, perRow), Values: make([]float32, perRow)}, width/perRow
	for range height {
		for i := range perRow {
			row.Index[i], row.Values[i] = int32(i*stride+random.IntN(stride)), random.Float32()
		}
		m.Append(row)
	}
	return m
}
