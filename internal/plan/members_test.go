package plan

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestMembers(t *testing.T) {
	for event, want := range map[string]string{
		"scale 3":           "replica Healthy: ",
		"down shop-1":       " Unreachable: the agent of shop-1 does not answer on port 7440: no route",
		"lose-node shop-1":  " Unreachable: node shop-1, which runs shop-1, is lost; if it will not return, rebuild the member",
		"stalls shop-1":     " Failing: shop-1: gets no writes from the primary",
		"fill shop-1 100":   "replica Failing: the volume of shop-1, claim data-shop-1, is full",
		"remove Pod shop-1": " Starting: pod shop-1 does not exist yet",
	} {
		members := after(t, event).Members()
		assert.Len(t, members, 3, event)
		assert.Equal(t, "primary", members[0].Labels["ballast.dev/role"], event)
		status := members[1].Status
		assert.Equal(t, want, fmt.Sprintf("%s %s: %s", status.Role, status.Health, status.Message), event)
		assert.Equal(t, after(t).Members()[1].UID, members[1].UID, "a Member outlasts its pod")
	}
}
