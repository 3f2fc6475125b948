package postgresql

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/ballast-db/ballast/internal/engine"
)

// rewindGrants let the replication role read the data directory, as a base backup already does.
const rewindGrants = `
GRANT EXECUTE ON FUNCTION pg_ls_dir(text, boolean, boolean), pg_stat_file(text, boolean),
  pg_read_binary_file(text), pg_read_binary_file(text, bigint, bigint, boolean) TO ` + replicationRole

// Rewind implements engine.Rewinder. The primary need not have made a checkpoint since its promotion:
// from PostgreSQL 16 on, pg_rewind also finds its timeline in the minimum recovery point.
func (d *Driver) Rewind(ctx context.Context, setup engine.Setup, from engine.Source) error {
	if err := d.files.writeCredentials(setup.Credentials); err != nil {
		return err
	}
	source := d.replicationConninfo(from, cloneName) + " " + conninfo([]setting{{"dbname", adminDatabase}})
	// To finish a shutdown, pg_rewind would run the server without the driver's settings.
	err := d.programs.run(ctx, "pg_rewind", "--target-pgdata="+setup.Dir, "--source-server="+source, "--no-ensure-shutdown", "--no-sync")
	if err != nil {
		return err
	}
	// It also succeeds when it sees nothing to do, which would leave the stray writes in the log.
	if _, err := os.Stat(filepath.Join(setup.Dir, "backup_label")); err != nil {
		return fmt.Errorf("pg_rewind undid nothing: %w", err)
	}
	return nil
}
