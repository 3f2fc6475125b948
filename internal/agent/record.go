package agent

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"

	"github.com/ballast-db/ballast/internal/engine/rundir"
	"github.com/ballast-db/ballast/internal/wire"
)

const (
	recordName = "member.json"
	// recordFormat rises when an older agent would do harm by ignoring what a newer one wrote.
	recordFormat = 1
)

type recordFile struct {
	Format int `json:"format"`
	wire.Record
}

func (v *volume) readRecord() (wire.Record, error) {
	content, err := os.ReadFile(v.path(recordName))
	if err != nil {
		return wire.Record{}, err
	}
	var file recordFile
	err = json.Unmarshal(content, &file)
	states := []wire.DataState{wire.DataEmpty, wire.DataIncomplete, wire.DataComplete}
	switch {
	case file.Format > recordFormat:
		return wire.Record{}, fmt.Errorf("the volume's record has format %d, and this agent reads %d: use a newer Ballast", file.Format, recordFormat)
	case err != nil || file.Format < 1 || file.ID == "" || !slices.Contains(states, file.Data):
		return wire.Record{}, fmt.Errorf("the volume's record is damaged: restore %s, or replace the volume", recordName)
	}
	return file.Record, nil
}

// writeRecord returns once the record is on disk. A crash leaves the old one or the new one.
func (v *volume) writeRecord(record wire.Record) error {
	content, err := json.MarshalIndent(recordFile{Format: recordFormat, Record: record}, "", "  ")
	if err != nil {
		return err
	}
	return rundir.Store(v.path(recordName), string(content)+"\n")
}
