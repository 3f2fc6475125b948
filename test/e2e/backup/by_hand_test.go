package backup_test

import (
	"errors"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-db/ballast/test/lab"
	"github.com/ballast-db/ballast/test/manual"
)

// TestRestoreByHand runs the manual's own commands, with no program of Ballast's.
func TestRestoreByHand(t *testing.T) {
	lab.LeaveToSoak(t)
	k := withStore(t)
	k.Apply(t, single("shop", "postgresql", "backup: {store: s3}"))
	k.Await(t, "db/shop", backedUp, "True")
	postgres, tools := lab.Do(t, "engine-path", "postgres", k.Get(t, "db/shop", "{.status.version}")), lab.InRepository(t, "hack/tools", "backup")
	location, bucket := k.Get(t, "backups", "{.items[0].status.location}"), k.Bucket(t)
	k.Postgres(t, "shop", "shop").Query(t, fill)
	note(t, k, "wanted")
	until := time.Now()
	note(t, k, "unwanted")
	k.Run(t, "delete", "db/shop")

	dir, err := os.MkdirTemp("", "by-hand")
	require.NoError(t, errors.Join(err, os.Mkdir(filepath.Join(dir, "log"), 0o700)))
	defer os.RemoveAll(dir)
	log := strings.TrimSuffix(location, "backups/"+path.Base(location)) + "log/"
	for folder, from := range map[string]string{".": location, "log": log} {
		for _, key := range bucket.Keys(t, from) {
			require.NoError(t, os.WriteFile(filepath.Join(dir, folder, path.Base(key)), bucket.Read(t, key), 0o600))
		}
	}
	blocks := manual.Blocks(t, "docs/backup.md", "sh")
	require.Len(t, blocks, 2)
	run := func(as uint32, script string) {
		command := exec.Command("bash", "-e", "-o", "pipefail", "-c", script)
		command.Dir, command.Env = dir, []string{"PATH=" + postgres + ":" + tools + ":/usr/bin:/bin"}
		command.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: as, Gid: as}}
		output, err := command.CombinedOutput()
		require.NoError(t, err, string(output))
	}
	const root, nobody = 0, 65534
	run(root, strings.Replace(blocks[0], "| age -d -i KEY", "", 1)+"tar -xf dump\n"+blocks[1]+"touch recovery.signal; echo 'local all all trust' >pg_hba.conf; chown -R 65534 .")
	defer run(nobody, "pg_ctl -D . -m immediate stop")
	run(nobody, `pg_ctl -D . -l server.log -w start -o "-k $PWD -c listen_addresses= -c hot_standby=off -c restore_command=false -c recovery_target_action=promote `+
		`-c recovery_target_time=`+until.Format("2006-01-02T15:04:05.000000-07")+`"`)
	lab.Eventually(t, func(c *assert.CollectT) {
		output, _ := exec.Command(filepath.Join(postgres, "psql"), "-At", "-h", dir, "-U", "postgres", "app", "-c", "select (select count(*) from filler), string_agg(note, ' ') from notes").Output()
		assert.Equal(c, "100000|wanted\n", string(output))
	})
}
