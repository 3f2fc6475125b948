package wire

import (
	"encoding/json"
	"time"
)

// ClusterVariable has "namespace/name" of the Cluster that an agent works for. Each line of its log repeats it.
const ClusterVariable = "BALLAST_CLUSTER"

// LogProgramKey names the program that printed a line. The agent's own lines lack it.
const LogProgramKey = "program"

// LogLine is the part that every line of an agent's log has. The lines are JSON.
type LogLine struct {
	Time    time.Time `json:"time"`
	Level   string    `json:"level"`
	Message string    `json:"msg"`
	Program string    `json:"program"`
}

// ParseLogLine reports whether the line is in that form. One that is not, such as part of a panic, is its own Message.
func ParseLogLine(text string) (line LogLine, ok bool) {
	if json.Unmarshal([]byte(text), &line) != nil || line.Level == "" {
		return LogLine{Message: text}, false
	}
	return line, true
}
