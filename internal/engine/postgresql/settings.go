package postgresql

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"

	"github.com/ballast-db/ballast/internal/engine/rundir"
	"github.com/ballast-db/ballast/internal/wire"
)

// holdingRule can never be met. Every server starts under it, read-only ones too, so that one that
// is promoted acknowledges nothing before it is given a rule.
var holdingRule = standbyNames(1, []string{nobodyName})

// liveOverride matches what ALTER SYSTEM writes for the settings in liveSettings.
var liveOverride = regexp.MustCompile(`(?im)^\s*(synchronous_standby_names|primary_conninfo)\b.*\n?`)

// liveSettings are those that the driver changes while the server runs.
type liveSettings struct {
	standbyNames, primaryConninfo string
	// admitted lets in others than the agent and the members.
	admitted bool
}

// defaultSettings come before the definition's, which may change them.
func defaultSettings(volumeBytes uint64) []setting {
	logMB := min(1024, volumeBytes/10>>20)
	return []setting{
		{"wal_keep_size", fmt.Sprint(logMB, "MB")},
		{"max_slot_wal_keep_size", fmt.Sprint(max(volumeBytes/5>>20, 64), "MB")},
		{"max_wal_size", fmt.Sprint(max(logMB, 64), "MB")},
		{"wal_sender_timeout", "30s"},
		{"wal_receiver_timeout", "30s"},
		{"timezone", "UTC"},
		{"log_timezone", "UTC"},
		{"default_text_search_config", "pg_catalog.english"},
	}
}

func defaultsFor(dataDir string) ([]setting, error) {
	var volume syscall.Statfs_t
	if err := syscall.Statfs(dataDir, &volume); err != nil {
		return nil, fmt.Errorf("measuring the volume: %w", err)
	}
	return defaultSettings(volume.Blocks * uint64(volume.Bsize)), nil
}

// fixedSettings go on the command line, which wins over every file and over ALTER SYSTEM.
func (d *Driver) fixedSettings(dataDir string) []setting {
	settings := []setting{
		{"data_directory", dataDir},
		{"config_file", d.files.Path(settingsFile)},
		{"hba_file", d.files.Path(rulesFile)},
		{"ident_file", d.files.Path(identFile)},
		{"listen_addresses", cmp.Or(d.options.Listen, "*")},
		{"port", strconv.Itoa(d.options.Port)},
		{"unix_socket_directories", sqlName(string(d.files.Dir))},
		{"unix_socket_permissions", "0700"},
		{"ssl", "on"},
		{"ssl_cert_file", d.files.Path(rundir.CertFile)},
		{"ssl_key_file", d.files.Path(rundir.KeyFile)},
		{"password_encryption", "scram-sha-256"},

		{"fsync", "on"},
		{"full_page_writes", "on"},
		{"wal_log_hints", "on"},
		{"synchronous_commit", "on"},
		{"recovery_init_sync_method", "syncfs"},
		// After a crash it is the agent that decides whether the server takes writes again.
		{"restart_after_crash", "off"},

		{"hot_standby", "on"},
		{"max_wal_senders", "24"}, // Eight clones take two each.
		{"primary_slot_name", ""},
		{"recovery_target_timeline", "latest"},
		{"recovery_min_apply_delay", "0"},
		{"wal_retrieve_retry_interval", "250ms"},
		{"wal_receiver_status_interval", "1s"},

		// The driver reads the log.
		{"log_destination", "stderr"},
		{"logging_collector", "off"},
		{"lc_messages", "C"},
		{"log_min_messages", "warning"},
	}
	if d.programs.major >= 17 {
		settings = append(settings, setting{"allow_alter_system", "off"})
	}
	return settings
}

func settingsText(defaults []setting, live liveSettings) string {
	return configLines(defaults) + "include " + configValue(definitionFile) + "\n" + configLines([]setting{
		{"synchronous_standby_names", live.standbyNames},
		{"primary_conninfo", live.primaryConninfo},
	})
}

// rulesText settles every way in for the system accounts before the definition's rules are read.
func rulesText(definition string, live liveSettings) string {
	rules := "local all,replication " + adminRole + " peer map=agent\n" +
		"hostssl replication " + replicationRole + " all scram-sha-256\n" +
		"host replication " + adminRole + "," + replicationRole + " all reject\n"
	if !live.admitted {
		return rules
	}
	return rules + "hostssl all " + adminRole + " all scram-sha-256\n" +
		"hostssl " + adminDatabase + " " + replicationRole + " all scram-sha-256\n" + // For pg_rewind.
		"host all " + adminRole + "," + replicationRole + " all reject\n" + definition + "\n"
}

// standbyName is what a member acknowledges under. It has the epoch in it, as a standby reports
// positions with no timeline: one that still dials an address from an earlier epoch must not count there.
func standbyName(id wire.MemberID, epoch int64) string {
	switch epoch {
	case 0:
		return cloneName
	case 1:
		return string(id)
	default:
		return fmt.Sprintf("%s@%d", id, epoch)
	}
}

func standbyNames(copies int, from []string) string {
	if copies == 0 {
		return ""
	}
	var names []string
	for _, name := range from {
		names = append(names, sqlName(name))
	}
	return fmt.Sprintf("ANY %d (%s)", copies, strings.Join(names, ", "))
}

// dropLiveOverrides undoes ALTER SYSTEM, which PostgreSQL 16 cannot forbid, for the live settings.
func dropLiveOverrides(dataDir string) error {
	path := filepath.Join(dataDir, "postgresql.auto.conf")
	content, err := os.ReadFile(path)
	if errors.Is(err, os.ErrNotExist) || err == nil && !liveOverride.Match(content) {
		return nil
	}
	if err != nil {
		return err
	}
	return rundir.Replace(path, liveOverride.ReplaceAllString(string(content), ""))
}
