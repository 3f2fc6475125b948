package plan

import (
	"cmp"
	"strings"

	"github.com/ballast-db/ballast/internal/wire"
)

// engine models what a database does with its config. The value "bad" is one that it refuses. It reads
// "extension" only as it starts, which its schema does not say. Like PostgreSQL it cannot follow a
// primary that has more "connections", a single digit, than it has.
type engine struct {
	files wire.ConfigFiles
	// connections is the value in force, and primarys is the last that it has seen a primary have.
	connections, primarys string
}

func setting(files wire.ConfigFiles, name string) string {
	for pair := range strings.FieldsSeq(files["conf"]) {
		if value, found := strings.CutPrefix(pair, name+"="); found {
			return value
		}
	}
	return ""
}

func (v *volume) wantedConnections() string {
	return cmp.Or(setting(v.files, "connections"), setting(v.files, "max_connections"), "5")
}

func (v *volume) startEngine() bool {
	v.Problem, v.connections = "", v.wantedConnections()
	if !v.Leads() {
		v.connections = max(v.connections, v.primarys)
	}
	if strings.Contains(v.files["conf"], "=bad") {
		v.Problem = "the engine exited: invalid value"
	}
	v.Config.Withheld, v.Config.RestartDue = nil, false
	return v.Problem == ""
}

func (v *volume) reload(files wire.ConfigFiles) {
	switch {
	case files[wire.ScriptFile] != "":
		v.Config.Refusal = wire.ConfigRefusal{Generation: files.Generation(), Cause: "there is no step Reload", NeedsRestart: true}
	case setting(files, "extension") != setting(v.files, "extension"):
		v.Config.Refusal = wire.ConfigRefusal{Generation: files.Generation(), Cause: "extension is read at start", NeedsRestart: true}
	case strings.Contains(files["conf"], "=bad"):
		v.Config.Refusal = wire.ConfigRefusal{Generation: files.Generation(), Cause: "invalid value"}
	default:
		v.files, v.Config.Generation, v.Config.Refusal = files, files.Generation(), wire.ConfigRefusal{}
	}
}

func (v *volume) follow(primary *volume) {
	v.primarys = primary.connections
	v.connections = max(v.connections, v.primarys)
	v.Config.Withheld, v.Config.RestartDue = nil, false
	if v.connections != v.wantedConnections() {
		v.Config.Withheld, v.Config.RestartDue = []string{"connections"}, v == primary || v.primarys < v.connections
	}
}
