package wire

import (
	"maps"
	"slices"
)

// ExecDriver runs the commands that a definition gives it, which reach it as the config file ScriptFile.
const (
	ExecDriver = "exec"
	ScriptFile = "exec.json"
)

// Driver is what the server must know of one of the agent's drivers.
type Driver struct {
	// Admin and Replication name the accounts that it makes itself, as no Job could log in or commit
	// without them. Where they are empty, the definition names them.
	Admin, Replication string
	// FixedReplication is set when it cannot change that account's password.
	FixedReplication bool
	// AsyncOnly is set when it cannot have commits wait for a majority.
	AsyncOnly bool
	// Leaderless is set when its members are all alike, with no primary.
	Leaderless bool
	// KeepsSettings is set when a running engine cannot give up a setting that it was started with.
	KeepsSettings bool
	// Capacities are the settings that a replica cannot have less of than its primary, with their defaults.
	Capacities map[string]int64
	// Dumps is set when it can back up and restore, and Imports when it can copy a running database.
	Dumps, Imports bool
}

var drivers = map[string]Driver{
	ExecDriver:    {},
	"mongodb":     {Admin: "root", Replication: "__system", FixedReplication: true, KeepsSettings: true, Dumps: true},
	"mongos":      {Admin: "root", Replication: "__system", FixedReplication: true, KeepsSettings: true, Leaderless: true},
	"mysql-front": {Admin: "root", Replication: "ballast_replication", Leaderless: true},
	"mysql":       {Admin: "root", Replication: "ballast_replication", Dumps: true, Imports: true},
	"postgresql": {Admin: "postgres", Replication: "ballast_replication", Dumps: true, Imports: true, Capacities: map[string]int64{
		"max_connections": 100, "max_worker_processes": 8, "max_locks_per_transaction": 64, "max_prepared_transactions": 0,
	}},
	"valkey": {Admin: "ballast_admin", Replication: "ballast_replication", AsyncOnly: true, KeepsSettings: true, Dumps: true},
}

// Drivers lists the drivers that the agent of this release has.
func Drivers() []string { return slices.Sorted(maps.Keys(drivers)) }

// DriverNamed returns one of them.
func DriverNamed(name string) Driver { return drivers[name] }
