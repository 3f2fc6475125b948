package mysql

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"time"
)

// A binary log is binlogMagic, and then events. Each begins with its time, its type, its server, its size, its end and its flags.
const (
	binlogMagic     = "\xfebin"
	eventHeaderSize = 19
	// maxPreviousSize bounds the set of GTIDs with which a file begins.
	maxPreviousSize = 16 << 20
)

// Types of events.
const (
	stopEvent       = 3
	rotateEvent     = 4
	formatEvent     = 15
	gtidEvent       = 33
	previousEvent   = 35
	taggedGTIDEvent = 42
)

var errBadEvent = errors.New("the binary log has an event that cannot be read")

// event is what Ballast needs to know of one.
type event struct {
	kind byte
	size int64
	// at and length are those of the transaction that a GTID begins. With a tag, the time is in seconds and the length is not known.
	at     time.Time
	length int64
}

func (e event) beginsTransaction() bool { return e.kind == gtidEvent || e.kind == taggedGTIDEvent }

// isBetween reports whether the event is no part of the transaction before it.
func (e event) isBetween() bool {
	return e.beginsTransaction() || e.kind == stopEvent || e.kind == rotateEvent || e.kind == formatEvent
}

// peekEvent reads nothing. It answers io.EOF if not even a header is left.
func peekEvent(from *bufio.Reader) (event, error) {
	// A GTID has flags, a source, a number and logical clocks before these. The time's top bit says that the original's follows.
	const timeOffset, timeSize, hasOriginal = eventHeaderSize + 42, 7, 1 << 55
	start, err := from.Peek(timeOffset + 2*timeSize + 9)
	if err != nil && (err != io.EOF || len(start) < eventHeaderSize) {
		return event{}, err
	}
	e := event{kind: start[4], size: int64(binary.LittleEndian.Uint32(start[9:])), at: time.Unix(int64(binary.LittleEndian.Uint32(start)), 0)}
	if e.size < eventHeaderSize {
		return e, errBadEvent
	}
	if e.kind != gtidEvent {
		return e, nil
	}
	body := fields{rest: start[:min(int64(len(start)), e.size)]}
	body.take(timeOffset)
	micros := body.number(timeSize)
	if micros&hasOriginal != 0 {
		micros = body.number(timeSize)
	}
	e.at, e.length = time.UnixMicro(int64(micros&^hasOriginal)), int64(body.packed())
	if body.isShort && int64(len(start)) < e.size {
		return e, io.EOF
	} else if body.isShort {
		return e, errBadEvent
	}
	return e, nil
}

// fields reads an event's. Past their end it gives zeros.
type fields struct {
	rest    []byte
	isShort bool
}

func (f *fields) take(count int) []byte {
	if f.isShort = f.isShort || count > len(f.rest); f.isShort {
		return make([]byte, count)
	}
	taken := f.rest[:count]
	f.rest = f.rest[count:]
	return taken
}

func (f *fields) number(size int) uint64 {
	var padded [8]byte
	copy(padded[:], f.take(size))
	return binary.LittleEndian.Uint64(padded[:])
}

func (f *fields) packed() uint64 {
	switch first := f.number(1); first {
	case 0xfc:
		return f.number(2)
	case 0xfd:
		return f.number(3)
	case 0xfe:
		return f.number(8)
	default:
		return first
	}
}

// parsePrevious reads the GTIDs that the files before this one hold.
func parsePrevious(body []byte) (gtids, error) {
	f, set := fields{rest: body}, gtids{}
	sources := f.number(8)
	hasTags := sources>>56 == 1
	if hasTags {
		sources = sources << 8 >> 16
	}
	for ; sources > 0 && !f.isShort; sources-- {
		id := f.take(16)
		source := fmt.Sprintf("%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:])
		if hasTags {
			if tag := f.take(int(f.number(1) >> 1)); len(tag) > 0 {
				source += ":" + string(tag)
			}
		}
		for spans := f.number(8); spans > 0 && !f.isShort; spans-- {
			first, end := f.number(8), f.number(8)
			if first >= end {
				return nil, errBadEvent
			}
			set[source] = append(set[source], span{first, end - 1})
		}
	}
	if f.isShort {
		return nil, errBadEvent
	}
	return set, nil
}
