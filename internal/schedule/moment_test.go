package schedule_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-db/ballast/internal/schedule"
)

func TestMomentsAsPeopleAndDatabasesWriteThem(t *testing.T) {
	for _, text := range []string{
		"2026-12-01T09:30:00Z", "2026-12-01t09:30:00.000z", " 2026-12-01 09:30:00 UTC\n", "2026-12-01 10:30:00+01", "2026-12-01 15:00:00 +0530", "2026-12-01T04:30:00-05:00",
	} {
		moment, err := schedule.ParseMoment(text)
		require.NoError(t, err, text)
		assert.Equal(t, time.Date(2026, 12, 1, 9, 30, 0, 0, time.UTC), moment, text)
	}
	for text, want := range map[string]string{
		"2026-12-01":               "it lacks the time of day and the zone",
		"2026-12-01T09:30Z":        "it lacks the seconds;",
		"2026-12-01 09:30:00":      "it lacks the zone",
		"2026-12-01 09:30:00 CST":  "it lacks the offset from UTC",
		"01/12/2026 09:30:00Z":     "must be a date, a time of day and a zone",
		"2026-02-30T09:30:00Z":     "no moment of the calendar",
		"0001-01-01T00:00:00Z":     "no moment of the calendar",
		"2026-12-01T09:30:00+99:0": "must be a date",
	} {
		_, err := schedule.ParseMoment(text)
		require.ErrorContains(t, err, want, text)
	}
}

func TestSpans(t *testing.T) {
	for text, want := range map[string]time.Duration{"": 0, "14d": 14 * 24 * time.Hour, "2 w": 14 * 24 * time.Hour, "90min": 90 * time.Minute} {
		span, err := schedule.ParseSpan(text)
		require.NoError(t, err)
		assert.Equal(t, want, span)
	}
	for _, text := range []string{"14", "0d", "-1d", "1.5d", "6M", "6m", "1y", "999999w"} {
		_, err := schedule.ParseSpan(text)
		require.Error(t, err, text)
	}
}

func FuzzParseMomentAndSpan(f *testing.F) {
	f.Add("2026-12-01 10:30:00.5+01")
	f.Add("14d")
	f.Fuzz(func(t *testing.T, text string) {
		// Zero would mean the latest state, or no retention.
		if moment, err := schedule.ParseMoment(text); err == nil && text != "" {
			require.False(t, moment.IsZero())
		}
		if span, err := schedule.ParseSpan(text); err == nil && text != "" {
			require.Positive(t, span)
		}
	})
}
