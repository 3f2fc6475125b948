// Package wire is what the server and the agents say to each other: the messages, their client, and
// the layout of a member's pod. A running agent outlives the server that started it, so everything
// here changes only by adding to it.
//
// Messages are JSON over HTTPS. Both ends hold a certificate from the Cluster's own authority.
package wire

// Routes of an agent, on AgentPort. The prefix is the protocol's version.
const (
	// PathReports answers GET with a stream of Reports, one a line: one at once, then one for each
	// change. While nothing changes, an empty line comes every ReportInterval.
	PathReports = "/v1/reports"
	// PathFound takes a Found from the server.
	PathFound = "/v1/found"
	// PathRoster takes a Roster from the server.
	PathRoster = "/v1/roster"
	// PathFence takes a Fence from the server.
	PathFence = "/v1/fence"
	// PathPromote takes a Promote from the server.
	PathPromote = "/v1/promote"
	// PathResign takes a Resign from the server.
	PathResign = "/v1/resign"
	// PathReload takes a Reload from the server.
	PathReload = "/v1/reload"
	// PathRestart takes a Restart from the server.
	PathRestart = "/v1/restart"
	// PathCreateLogin takes a CreateLogin from the server.
	PathCreateLogin = "/v1/login"
	// PathStores takes a Stores from the server.
	PathStores = "/v1/stores"
	// PathApplied answers GET from a Backup's Job with a Tip.
	PathApplied = "/v1/applied"
	// PathDump takes a Dump from a Backup's Job, and answers with the data and then DumpTrailer.
	PathDump = "/v1/dump"
	// PathTunnel takes a Tunnel from the server.
	PathTunnel = "/v1/tunnel"
	// PathHeartbeat takes a Heartbeat from another member.
	PathHeartbeat = "/v1/heartbeat"
	// PathStream takes a Stream from another member.
	PathStream = "/v1/stream"
)

// Names in certificates.
const (
	// ServerIdentity is the common name of the server's client certificate. Only it gives orders.
	ServerIdentity = "ballast-server"
	// MemberIdentity is the common name of the certificate that a Cluster's members share, and the
	// DNS name that callers verify it for, since they dial by address.
	MemberIdentity = "ballast-member"
)
