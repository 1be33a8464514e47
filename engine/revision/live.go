package revision

import "kindred.dev/kindred/engine/live"

// BuiltIn says what the revision has of a live log, whether or not its build read one.
func (m *Manifest) BuiltIn() live.BuiltIn {
	built := live.BuiltIn{Mark: live.Mark{NewestRow: m.Rules.Newest}, Created: m.Created, CatalogTime: m.Source.CatalogTime}
	if m.Live != nil {
		built.Mark = *m.Live
	}
	return built
}
