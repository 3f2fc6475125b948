// Package display words figures alike for the server's tables and for the plugin.
package display

import (
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

// Bytes is a size in one word, such as "38MiB".
func Bytes(size int64) string {
	return strings.ReplaceAll(humanize.IBytes(uint64(max(size, 0))), " ", "")
}

// Lag is empty if it is not known.
func Lag(member *v1alpha1.Member) string {
	if member.Status.LagSeconds == nil {
		return ""
	}
	return duration.HumanDuration(time.Duration(*member.Status.LagSeconds) * time.Second)
}

// Disk is how full a member's volume is, or empty.
func Disk(member *v1alpha1.Member) string {
	if disk := member.Status.Disk; disk != nil && disk.SizeBytes > 0 {
		return fmt.Sprintf("%.0f%%", 100*float64(disk.UsedBytes)/float64(disk.SizeBytes))
	}
	return ""
}

// DiskSize is the size of that volume, or empty.
func DiskSize(member *v1alpha1.Member) string {
	if disk := member.Status.Disk; disk != nil {
		return Bytes(disk.SizeBytes)
	}
	return ""
}
