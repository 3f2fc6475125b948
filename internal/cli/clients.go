package cli

import (
	"errors"
	"fmt"
	"net"
	"net/url"
	"os/exec"
	"strings"

	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

// client is how an engine's own program is told where to connect. A password goes only into its environment.
//
// It encrypts and verifies nothing, as loopback is in no certificate, and the way to the member is verified already.
type client struct {
	programs []string
	tell     func(endpoint) invocation
	// bare are its arguments when the user gives none.
	bare []string
}

type endpoint struct {
	v1alpha1.Login
	// port is the local one.
	port string
}

type invocation struct{ args, env []string }

// clients go by a definition's binding type. They are not data, as then a server could choose what runs on the user's machine.
var clients = map[string]client{
	"postgresql": {programs: []string{"psql"}, tell: func(e endpoint) invocation {
		return invocation{env: []string{
			"PGHOST=" + loopback, "PGHOSTADDR=" + loopback, "PGPORT=" + e.port, "PGUSER=" + e.Username, "PGPASSWORD=" + e.Password, "PGDATABASE=" + e.Database,
			"PGSSLMODE=require", "PGSSLROOTCERT=none given", "PGGSSENCMODE=disable",
		}}
	}},
	"mysql": {programs: []string{"mysql", "mariadb"}, tell: func(e endpoint) invocation {
		// An option file's password would win over the environment's.
		return invocation{[]string{"--no-defaults", "--host=" + loopback, "--port=" + e.port, "--user=" + e.Username, "--database=" + e.Database}, []string{"MYSQL_PWD=" + e.Password}}
	}},
	"redis": {programs: []string{"valkey-cli", "redis-cli"}, tell: func(e endpoint) invocation {
		return invocation{[]string{"--tls", "--insecure", "-h", loopback, "-p", e.port, "--user", e.Username}, []string{"REDISCLI_AUTH=" + e.Password, "VALKEYCLI_AUTH=" + e.Password}}
	}},
	"mongodb": {programs: []string{"mongosh"}, bare: []string{"--shell"}, tell: func(endpoint) invocation {
		return invocation{args: []string{"--nodb", "--eval", `void (db = connect(process.env.BALLAST_URI + "&tlsAllowInvalidCertificates=true"))`}}
	}},
	"etcd": {programs: []string{"etcdctl"}, tell: func(e endpoint) invocation {
		return invocation{env: []string{
			"ETCDCTL_ENDPOINTS=https://" + net.JoinHostPort(loopback, e.port), "ETCDCTL_USER=" + e.Username, "ETCDCTL_PASSWORD=" + e.Password, "ETCDCTL_INSECURE_SKIP_TLS_VERIFY=true",
		}}
	}},
}

func (c client) find(asked string) (string, error) {
	if asked != "" {
		return exec.LookPath(asked)
	}
	for _, program := range c.programs {
		if path, err := exec.LookPath(program); err == nil {
			return path, nil
		}
	}
	if len(c.programs) == 0 {
		return "", errors.New("the plugin knows no client for this engine; name one with --client, which finds all it needs in the variables BALLAST_*")
	}
	return "", fmt.Errorf("%s is not on PATH; install it, name another with --client, or use port-forward", strings.Join(c.programs, " or "))
}

// invoke adds the variables that any client gets.
func (c client) invoke(e endpoint, args []string) (i invocation) {
	if c.tell != nil {
		i = c.tell(e)
	}
	if len(args) == 0 {
		args = c.bare
	}
	i.args = append(i.args, args...)
	if uri, err := url.Parse(e.URI); err == nil {
		uri.Host, uri.Path, uri.RawPath = net.JoinHostPort(loopback, e.port), strings.TrimSuffix("/"+e.Database, "/"), ""
		i.env = append(i.env, "BALLAST_URI="+uri.String())
	}
	i.env = append(i.env, "BALLAST_HOST="+loopback, "BALLAST_PORT="+e.port, "BALLAST_USERNAME="+e.Username, "BALLAST_PASSWORD="+e.Password, "BALLAST_DATABASE="+e.Database)
	return i
}

// leadsElsewhere is true of a variable that a client would rank above those that it is given.
func leadsElsewhere(variable string) bool {
	return strings.HasPrefix(variable, "PGSERVICE=") || strings.HasPrefix(variable, "ETCDCTL_DISCOVERY_SRV")
}
