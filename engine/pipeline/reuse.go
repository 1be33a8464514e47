package pipeline

import (
	"context"
	"fmt"
	"strings"

	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/model"
	"kindred.dev/kindred/engine/revision"
	"kindred.dev/kindred/engine/store"
)

// ReuseTables lets the build take tables from the revision that it follows, which is in s. It
// does so where only the catalogue has changed, and the result is the same to the bit.
func (p *Plan) ReuseTables(s store.Store) { p.earlierStore = s }

// sourceDigest covers all that decides the tables of interactions, but for the settings, which tuning may choose.
func (p *Plan) sourceDigest() string {
	lines := []string{fmt.Sprintf("%d %v %q %s", revision.Format, stepVersions, p.options.Rebuild, p.summary.ReadingDigest)}
	return digest(strings.Join(append(lines, p.dataLines()...), "\n"))
}

// earlierTables returns a model with the earlier revision's tables in m's numbering of the items, or nil if they are not m's.
func (p *Plan) earlierTables(ctx context.Context, m *model.Model) (*model.Model, error) {
	e := p.earlier
	if e == nil || p.earlierStore == nil || e.Revision == p.Revision || e.Source.Digest != p.sourceDigest() ||
		e.Settings.Describe() != m.Settings.Describe() || e.Transform != m.Interactions.Transform {
		return nil, nil
	}
	opened, err := revision.Open(ctx, p.earlierStore)
	if err != nil || opened.Manifest.Revision != e.Revision {
		if err == nil {
			err = opened.Close()
		}
		return nil, fault.Ignore(err, fault.NotFound, fault.DamagedRevision, fault.AccessDenied)
	}
	defer opened.Close()
	old, items := opened.Model, m.Interactions.Items
	reused := &model.Model{Table: old.Table.Renumbered(old.Interactions.RowIDs(m.Settings.Mode), m.Interactions.RowIDs(m.Settings.Mode))}
	if old.Blend != nil {
		reused.Blend = old.Blend.WithoutCatalog(func(table *matrix.CSR) *matrix.CSR { return table.Renumbered(old.Interactions.Items, items) })
	}
	return reused, nil
}
