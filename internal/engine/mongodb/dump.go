package mongodb

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"os"
	"strconv"
	"syscall"

	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/ballast-db/ballast/internal/engine"
	"github.com/ballast-db/ballast/internal/engine/process"
	"github.com/ballast-db/ballast/internal/engine/rundir"
	"github.com/ballast-db/ballast/internal/wire"
)

// Applied implements engine.Dumper.
func (d *Driver) Applied(ctx context.Context, setup engine.Setup) (wire.Position, error) {
	admin, err := d.connect(setup.Credentials)
	if err != nil {
		return 0, err
	}
	defer admin.Close()
	var hello struct {
		LastWrite struct {
			OpTime struct{ TS bson.Timestamp } `bson:"opTime"`
		} `bson:"lastWrite"`
	}
	err = admin.ask(ctx, command("hello", 1)).Decode(&hello)
	return positionOf(hello.LastWrite.OpTime.TS), err
}

// Dump implements engine.Dumper. The oplog in it makes it consistent. A copy of the files would need writes to stop.
func (d *Driver) Dump(ctx context.Context, setup engine.Setup, _ int64, to io.Writer) (wire.Position, error) {
	password, _ := json.Marshal(setup.Credentials.AdminPassword) // It is text, and JSON is YAML.
	address := net.JoinHostPort(d.options.Local(), strconv.Itoa(d.options.Port))
	return 0, process.Read(ctx, process.Command{Path: "mongodump", Stdin: fmt.Sprintf("password: %s\n", password), Args: []string{
		"--uri=mongodb://" + address + "/?directConnection=true&readPreference=secondaryPreferred", "--ssl", "--tlsInsecure",
		"--username=" + adminUser, "--authenticationDatabase=" + adminDatabase, "--config=/dev/stdin", "--archive", "--oplog",
	}}, func(dump io.Reader) error { _, err := io.Copy(to, dump); return err })
}

// Restore implements engine.Dumper. It loads a server that is in no replica set, and that only the agent can reach.
func (d *Driver) Restore(ctx context.Context, setup engine.Setup, from engine.Recovery) error {
	socket := d.files.Path("restore.sock")
	if err := errors.Join(d.Prepare(ctx, setup), rundir.Remove(socket)); err != nil {
		return err
	}
	scratch, err := process.StartDaemon(process.Command{Path: "mongod", Args: []string{
		"--dbpath=" + setup.Dir, "--bind_ip=" + socket, "--nounixsocket", "--quiet", "--wiredTigerCacheSizeGB=0.25", "--setParameter=ttlMonitorEnabled=false",
	}}, complaintIn)
	if err != nil {
		return err
	}
	defer scratch.Kill()
	if err := scratch.Poll(ctx, func() (bool, error) { _, err := os.Stat(socket); return err == nil, nil }); err != nil {
		return err
	}
	// A document that moved during the scan is there twice, which is no error. The oplog puts it right.
	load := process.Command{Path: "mongorestore", Args: []string{"--uri=mongodb://" + url.QueryEscape(socket), "--archive", "--oplogReplay", "--bypassDocumentValidation"}}
	err = from.Load(func(dump io.Reader) error {
		return process.Write(ctx, load, func(to io.Writer) error { _, err := io.Copy(to, dump); return err })
	})
	if err != nil {
		return err
	}
	scratch.Signal(syscall.SIGTERM)
	return scratch.Await(ctx)
}
