package delta

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/parquet-go/parquet-go"
)

// action is a line of a commit or a row of a checkpoint, with the fields that a reader needs.
type action struct {
	Add      *add      `json:"add" parquet:"add,optional"`
	Remove   *remove   `json:"remove" parquet:"-"`
	Metadata *metadata `json:"metaData" parquet:"metaData,optional"`
	Protocol *protocol `json:"protocol" parquet:"protocol,optional"`
}

type add struct {
	// Path is a URI, as a rule relative to the table.
	Path            string            `json:"path" parquet:"path"`
	PartitionValues map[string]string `json:"partitionValues" parquet:"partitionValues"`
	// Modified is in Unix milliseconds.
	Modified int64 `json:"modificationTime" parquet:"modificationTime"`
}

// remove is not read from a checkpoint, where it is only a tombstone.
type remove struct {
	Path string `json:"path"`
}

type metadata struct {
	Schema        string            `json:"schemaString" parquet:"schemaString"`
	Configuration map[string]string `json:"configuration" parquet:"configuration"`
}

type protocol struct {
	ReaderVersion  int32    `json:"minReaderVersion" parquet:"minReaderVersion"`
	ReaderFeatures []string `json:"readerFeatures" parquet:"readerFeatures,list"`
}

func decodeCommit(content []byte) (actions []action, err error) {
	for decoder := json.NewDecoder(bytes.NewReader(content)); ; {
		var a action
		if err := decoder.Decode(&a); errors.Is(err, io.EOF) && len(actions) > 0 {
			return actions, nil
		} else if err != nil {
			return nil, err
		}
		actions = append(actions, a)
	}
}

func decodeCheckpoint(content []byte) (actions []action, err error) {
	// The library trusts its input, and panics at a schema that it cannot convert.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	file, err := parquet.OpenFile(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		return nil, err
	}
	reader := parquet.NewGenericReader[action](file)
	defer reader.Close()
	for {
		rows := make([]action, 1024)
		n, err := reader.Read(rows)
		if actions = append(actions, rows[:n]...); errors.Is(err, io.EOF) {
			return actions, nil
		} else if err != nil {
			return nil, err
		}
	}
}

// columns returns the names of the table's top-level columns, but for structs, whose fields are columns of their own.
func (m *metadata) columns() (names []string, err error) {
	var schema struct {
		Fields []struct {
			Name string
			Type json.RawMessage
		}
	}
	if err := json.Unmarshal([]byte(m.Schema), &schema); err != nil {
		return nil, err
	}
	for _, field := range schema.Fields {
		if bytes.HasPrefix(field.Type, []byte(`"`)) {
			names = append(names, field.Name)
		}
	}
	return names, nil
}

// lacking names a reader feature of the table that this package does not have, if there is one.
func (p *protocol) lacking(m *metadata) string {
	const latestReader = 3
	if p.ReaderVersion > latestReader {
		return fmt.Sprint("minReaderVersion ", p.ReaderVersion)
	}
	if mode := m.Configuration["delta.columnMapping.mode"]; p.ReaderVersion > 1 && mode != "" && mode != "none" {
		return "columnMapping"
	}
	for _, feature := range p.ReaderFeatures {
		switch feature {
		// Column mapping is off, each file is read by its own types, and nothing is vacuumed.
		case "columnMapping", "timestampNtz", "typeWidening", "vacuumProtocolCheck":
		default:
			return feature
		}
	}
	return ""
}
