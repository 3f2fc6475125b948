package wire

// Ports of an agent.
const (
	// AgentPort serves this protocol.
	AgentPort = 7440
	// ProbePort serves PathReady and PathMetrics over plain HTTP.
	ProbePort = 7441
	// MetricsPortName is its name on pods and Services.
	MetricsPortName = "ballast-metrics"
)

// A drill's engine takes itself for the only member, with this name in this domain. Its pod has that name lead to loopback.
const (
	DrillName   = "drill"
	DrillDomain = "invalid"
)

// PathReady answers 200 while the engine takes connections and its data is complete.
const PathReady = "/readyz"

// PathMetrics answers in Prometheus' text format.
const PathMetrics = "/metrics"

// Directories of a member's pod.
const (
	// BinDir is where "ballast-agent install" puts AgentProgram and PasswdFile.
	BinDir = "/ballast/bin"
	// VolumeDir is the member's volume.
	VolumeDir = "/ballast/volume"
	// RunDir is scratch space that lasts as long as the pod.
	RunDir = "/ballast/run"
	// ConfigDir holds the config files that the pod was made with. They never change.
	ConfigDir = "/ballast/config"
	// TLSDir holds CAFile, CertFile and KeyFile for the agent, and ServingCertFile and ServingKeyFile for the engine.
	TLSDir = "/ballast/tls"
	// SystemDir holds AdminPasswordFile and ReplicationPasswordFile.
	SystemDir = "/ballast/system"
	// AccountsDir, in the accounts Job, holds AccountsFile and the passwords.
	AccountsDir = "/ballast/accounts"
	// SourceDir, in the import Job, holds the user's Secret for the database to copy.
	SourceDir = "/ballast/source"
)

// Files in those directories. Those that come from a Secret are its keys too.
const (
	AgentProgram = "ballast-agent"
	// PasswdFile is mounted over /etc/passwd, as some engines refuse a user id with no entry there.
	PasswdFile = "passwd"

	CAFile   = "ca.crt"
	CertFile = "tls.crt"
	KeyFile  = "tls.key"

	ServingCertFile = "serving.crt"
	ServingKeyFile  = "serving.key"
	// ServingCAFile is what clients verify that certificate with. It is empty if the user gave none.
	ServingCAFile = "serving-ca.crt"

	AdminPasswordFile       = "admin-password"
	ReplicationPasswordFile = "replication-password"
)
