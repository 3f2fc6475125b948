package engine

// Figure is something that an engine counts.
type Figure string

// The figures. An engine gives those that it has.
const (
	// Connections is how many clients are connected, and MaxConnections how many may be.
	Connections    Figure = "connections"
	MaxConnections Figure = "max_connections"
	// Transactions is how many have ended, or commands in an engine that has none. It may start over.
	Transactions Figure = "transactions"
)

// Load is how busy an engine is.
type Load map[Figure]float64
