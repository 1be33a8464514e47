// Package sizing estimates the memory and the disk that a build needs.
package sizing

import (
	"fmt"
	"os"
	"sync"

	"github.com/dustin/go-humanize"

	"kindred.dev/kindred/engine/dataset"
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/memory"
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

// The amounts are fitted to the peaks of builds of 70,000 to 200 million rows and of 100
// to a million items, so as to cover them all.
const (
	program = 32 << 20
	// perID is for an id's place in the dictionary, and its rank.
	perID = 100
	// perLiveEvent is what a logged event takes until it has joined the rows.
	perLiveEvent = 300
	offsetBytes  = 8
	// perRow is for a row's profile, rank and cells or, in a blend, an item's counts, features and sums.
	perRow = 240
	// The products that learned weights keep grow with the data, up to a bound.
	gramPerEntry, maxGram = 256, 448 << 20
	// perEntry is for the interactions, their transpose, and what the sweep copies of that.
	perEntry = 2*matrix.EntryBytes + 2
	// blendPerEntry is for the likes and the sequence that the tables are built from.
	blendPerEntry = 12
	// The fit's examples grow with the histories, until their number and their length reach their bounds.
	examplesPerEntry = 2600
	maxExamples      = 260 << 20
	// In user mode, each example also has a row for each neighbour.
	examplesPerNeighbour = 1 << 20
	// samplePerItem is about the events that the evaluation and the fits copy for each item.
	samplePerItem = 100
	// mostBands is how many passes over the spilled arrays are still quick.
	mostBands = 32
)

// Split says how much of the data is copied to train on, apart from what is held out.
type Split int

// A build's evaluation trains on a sample. Tuning, and the command that evaluates, copy it all.
const (
	NoSplit Split = iota
	SampledSplit
	WholeSplit
)

// Of estimates a build of some data, whose items include the catalogue's. It has room for the program and its garbage.
func Of(e dataset.Extent, settings model.Settings, split Split) Needs {
	settings = settings.WithDefaults()
	rows, columns := e.Items, e.Users
	if settings.Mode == matrix.UserMode {
		rows, columns = columns, rows
	}
	table := matrix.EntryBytes * rows * min(rows, int64(settings.K))
	ids := e.IDBytes + 3*offsetBytes*(e.Users+e.Items)
	reading := step{resident: 24<<20 + perID*(e.Users+e.Items) + 3*e.IDBytes + perLiveEvent*e.LiveEvents, spillable: (matrix.EntryBytes + e.EventBytes/2) * e.Rows}
	tables := step{resident: 2*ids + perRow*rows, spillable: perEntry*e.Rows + table, optional: neighbours.SweepMemory(int(rows), int(columns), int(e.Rows), settings.K)}
	revision := ids + table + 2*matrix.EntryBytes*e.Rows
	if split == WholeSplit {
		tables.spillable += (perEntry + e.EventBytes) * e.Rows
	}
	if split != NoSplit || settings.Ranking == model.BlendRanking {
		reading.spillable += matrix.EntryBytes * e.Rows
		tables.spillable += e.EventBytes * e.Rows
	}
	if settings.Weights == model.LearnedWeights { // it reads both matrices and a copy at random
		tables.resident += 3*matrix.EntryBytes*e.Rows + table + min(gramPerEntry*e.Rows, maxGram)
		tables.spillable -= 2 * matrix.EntryBytes * e.Rows
	}
	if settings.Ranking == model.BlendRanking {
		signal := matrix.EntryBytes * e.Items * min(e.Items, model.DefaultK)
		tables.resident += signal + perRow*e.Items + min(examplesPerEntry*e.Rows, maxExamples)
		if settings.Mode == matrix.UserMode {
			tables.resident += examplesPerNeighbour * min(rows, int64(settings.K))
		}
		tables.spillable += blendPerEntry*e.Rows + 2*signal
		revision += 3*signal + e.EventBytes*e.Rows
	}
	withRoom := func(bytes int64) int64 { return bytes * 11 / 10 }
	n := Needs{Memory: program + withRoom(max(reading.total(), tables.total())), Disk: withRoom(max(reading.spillable, tables.spillable)), Revision: revision}
	n.Disk += withRoom((e.EventBytes + 2*matrix.EntryBytes) * min(e.Rows, samplePerItem*e.Items)) // the collector frees no spilled sample
	n.LeastMemory = min(n.Memory, program+withRoom(max(reading.resident, tables.resident)+n.Disk/mostBands))
	return n
}

// step is the bytes of one part of a build: those that must be in memory, those that can
// spill, and those that it can do without at some cost in time.
type step struct{ resident, spillable, optional int64 }

func (s step) total() int64 { return s.resident + s.spillable + s.optional }

// DescribeSpilling says what a build takes if it spills.
func (n Needs) DescribeSpilling() string {
	return fmt.Sprintf("%s of memory and %s of disk", humanize.IBytes(uint64(n.LeastMemory)), humanize.IBytes(uint64(n.Disk)))
}

// Announcer returns a function that says, once, that a build is spilling.
func Announcer(say func(string)) func(Needs) {
	var once sync.Once
	return func(n Needs) {
		if memory.Spilling() {
			once.Do(func() {
				say(fmt.Sprintf("the data would take about %s of memory, so it is spilled to %s, with about %s", humanize.IBytes(uint64(n.Memory)), os.TempDir(), n.DescribeSpilling()))
			})
		}
	}
}

// Guess returns an extent, on the large side, for files of some size that have not been read.
func Guess(fileBytes int64) dataset.Extent {
	rows := fileBytes / 16
	return dataset.Extent{Rows: rows, Users: rows / 8, Items: min(rows/100, 100_000), IDBytes: rows, EventBytes: 16}
}
