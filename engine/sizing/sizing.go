// Package sizing estimates the memory and the disk that a build needs.
package sizing

import (
	"kindred.dev/kindred/engine/dataset"
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/model"
	"kindred.dev/kindred/engine/neighbours"
)

// Needs is what a build takes, in bytes.
type Needs struct {
	// Memory is the peak of a build that spills nothing.
	Memory int64
	// LeastMemory is enough for one that spills, which then takes Disk as well.
	LeastMemory, Disk int64
	// Revision is the size of the result.
	Revision int64
}

// amount is the bytes of one step: those that must be in memory, and those that can spill.
type amount struct{ resident, spillable int64 }

// The amounts are fitted to the peaks of builds of 70,000 to 200 million rows and of 100
// to a million items, so as to cover them all.
const (
	program = 32 << 20
	// perID is for an id's place in the dictionary, and its rank.
	perID = 100
	// perLiveEvent is what a logged event takes until it has joined the rows.
	perLiveEvent = 300
	// perEntry is for the interactions, their transpose, and what the sweep copies of that.
	perEntry = 2*matrix.EntryBytes + 2
	// blendPerNeighbour is for the signals' tables, and for a declared one while the weights are fitted.
	blendPerNeighbour = 16
	// blendPerEntry is for the likes and the sequence that the tables are built from.
	blendPerEntry = 12
	// The fit's examples grow with the histories, until their number and their length reach their bounds.
	examplesPerEntry = 2600
	maxExamples      = 260 << 20
	// mostBands is how many passes over the spilled arrays are still quick.
	mostBands = 64
)

// Of estimates a build of some data, whose items include the catalogue's. It has room for the program and its garbage.
func Of(e dataset.Extent, settings model.Settings, keepsEvents bool) Needs {
	settings = settings.WithDefaults()
	rows, columns := e.Items, e.Users
	if settings.Mode == matrix.UserMode {
		rows, columns = columns, rows
	}
	reading := amount{24<<20 + perID*(e.Users+e.Items) + 3*e.IDBytes + perLiveEvent*e.LiveEvents, (matrix.EntryBytes + e.EventBytes/2) * e.Rows}
	tables := amount{neighbours.Memory(int(rows), int(columns), int(e.Rows), settings.K), perEntry * e.Rows}
	revision := e.IDBytes + 24*(e.Users+e.Items) + matrix.EntryBytes*(2*e.Rows+rows*min(rows, int64(settings.K)))
	if keepsEvents {
		reading.spillable = (2*matrix.EntryBytes + e.EventBytes/2) * e.Rows
		tables.spillable += e.EventBytes * e.Rows
	}
	if settings.Ranking == model.BlendRanking {
		signals := blendPerNeighbour * e.Items * min(signalK(settings), 3*e.Items)
		tables.resident += signals + min(examplesPerEntry*e.Rows, maxExamples)
		tables.spillable += blendPerEntry * e.Rows
		revision += signals + e.EventBytes*e.Rows
	}
	withRoom := func(bytes int64) int64 { return program + bytes*11/10 }
	n := Needs{Memory: withRoom(max(reading.resident+reading.spillable, tables.resident+tables.spillable)), Revision: revision}
	n.Disk = withRoom(max(reading.spillable, tables.spillable))
	n.LeastMemory = min(n.Memory, withRoom(max(reading.resident, tables.resident)+n.Disk/mostBands))
	return n
}

// Guess returns an extent, on the large side, for files of some size that have not been read.
func Guess(fileBytes int64) dataset.Extent {
	rows := fileBytes / 16
	return dataset.Extent{Rows: rows, Users: rows / 8, Items: min(rows/100, 100_000), IDBytes: rows, EventBytes: 16}
}

func signalK(settings model.Settings) int64 {
	if settings.Mode == matrix.ItemMode {
		return int64(max(model.DefaultK, settings.K))
	}
	return 3 * model.DefaultK // in item mode, the space to build a table of items in is already counted
}
