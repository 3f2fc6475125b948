package conformance

import (
	"fmt"

	"github.com/ballast-db/ballast/test/clients"
)

// Shipped returns the engines that Ballast installs, each at its default version.
func Shipped() []Subject {
	return []Subject{{
		Definition: "postgresql", Client: clients.PostgreSQL, LabBuildsImages: true, BacksUp: true, HasLog: true,
		Reload: shownAsSet("work_mem", "8MB"), Restart: shownAsSet("max_connections", "150"),
		Upgrade: upgrade("postgresql", "17.9", "docker.io/library/postgres:17.9", "17.10"),
	}, {
		Definition: "mysql", Client: clients.MySQL, LabBuildsImages: true, BacksUp: true, HasLog: true,
		Reload: shownAsSet("max_connections", "200"), Restart: shownAsSet("innodb_read_io_threads", "3"),
		Upgrade: upgrade("mysql", "8.4.0", "docker.io/library/mysql:8.4.0", "8.4.2"),
	}, {
		Definition: "valkey", Client: clients.Valkey, LabBuildsImages: true, BacksUp: true,
		Reload: shownAsSet("maxmemory-samples", "7"), Restart: shownAsSet("tcp-backlog", "400"),
		Upgrade: upgrade("valkey", "9.0.3", "docker.io/valkey/valkey:9.0.3", "9.1.0"),
	}, {
		Definition: "mongodb", Client: clients.MongoDB, LabBuildsImages: true, BacksUp: true,
		Reload: shownAsSet("cursorTimeoutMillis", "500000"), Restart: shownAsSet("maxSessions", "500000"),
	}, {
		Definition: "etcd", Client: clients.Etcd, LabBuildsImages: true, BacksUp: true,
		Restart: shownAsSet("quota-backend-bytes", "1073741824"),
		Upgrade: upgrade("etcd", "3.7.4", "gcr.io/etcd-development/etcd:v3.7.4", "3.7.5"),
	}}
}

func shownAsSet(name, value string) Parameter {
	return Parameter{Name: name, Value: value, Shown: value}
}

// upgrade relies on each shipped definition having one component, of its own name.
func upgrade(definition, from, image, to string) Upgrade {
	return Upgrade{To: to, Older: fmt.Sprintf(`{apiVersion: ballast.dev/v1alpha1, kind: ClusterVersion, metadata: {name: %[1]s-%[2]s},
		spec: {definition: %[1]s, version: %[2]q, images: [{component: %[1]s, image: %[3]q}]}}`, definition, from, image)}
}
