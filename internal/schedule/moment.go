package schedule

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

const exampleMoment = `such as "2026-12-01T09:30:00Z" or "2026-12-01 10:30:00+01:00"`

// momentForm is RFC 3339, and what databases print. Most of it is optional, so that an error can say what is missing.
var momentForm = regexp.MustCompile(`^(\d{4}-\d\d-\d\d)(?:[Tt ]+(\d\d:\d\d)(:\d\d(?:\.\d{1,9})?)?)? *([Zz]|UTC|[+-]\d\d(?::?\d\d)?|[A-Za-z/_]+)?$`)

// ParseMoment reads an instant that can mean only one. The empty text is the zero time.
func ParseMoment(text string) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	match := momentForm.FindStringSubmatch(strings.TrimSpace(text))
	if match == nil {
		return time.Time{}, errors.New("must be a date, a time of day and a zone, " + exampleMoment)
	}
	var missing []string
	date, clock, seconds, zone := match[1], match[2], match[3], strings.ToUpper(match[4])
	if clock == "" {
		missing = append(missing, "the time of day")
	} else if seconds == "" {
		missing = append(missing, "the seconds")
	}
	switch {
	case zone == "Z", zone == "UTC":
		zone = "Z"
	case zone == "":
		missing = append(missing, "the zone")
	case zone[0] == '+', zone[0] == '-':
		digits := strings.ReplaceAll(zone, ":", "") + "00"
		zone = digits[:3] + ":" + digits[3:5]
	default:
		missing = append(missing, "the offset from UTC, as the name of a zone can stand for several")
	}
	if len(missing) > 0 {
		return time.Time{}, fmt.Errorf("is ambiguous: it lacks %s; write it in full, %s", strings.Join(missing, " and "), exampleMoment)
	}
	moment, err := time.Parse(time.RFC3339Nano, date+"T"+clock+seconds+zone)
	if err != nil || moment.Unix() <= 0 {
		return time.Time{}, errors.New("is no moment of the calendar since 1970")
	}
	return moment.UTC(), nil
}

var (
	spanForm  = regexp.MustCompile(`^([1-9]\d{0,5}) ?(s|min|h|d|w)$`)
	spanUnits = map[string]time.Duration{"s": time.Second, "min": time.Minute, "h": time.Hour, "d": 24 * time.Hour, "w": 7 * 24 * time.Hour}
)

// ParseSpan reads a length of time such as "14d". The empty text is zero.
func ParseSpan(text string) (time.Duration, error) {
	const century = 36500 * 24 * time.Hour
	if text == "" {
		return 0, nil
	}
	match := spanForm.FindStringSubmatch(strings.TrimSpace(text))
	if match == nil {
		return 0, errors.New(`must be a whole number and a unit, such as "14d": w for weeks, d for days, h for hours, min for minutes or s for seconds; m could mean months`)
	}
	count, _ := strconv.ParseInt(match[1], 10, 64) // It has six digits at most.
	if unit := spanUnits[match[2]]; time.Duration(count) <= century/unit {
		return time.Duration(count) * unit, nil
	}
	return 0, errors.New("must be at most 100 years")
}
