package simulation

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/ballast-db/ballast/internal/wire"
)

// event is something that is traced and counted.
type event string

// Faults and requests.
const (
	crashed          event = "crashes"
	crashedOnStore   event = "crashes after storing its record"
	crashedCloning   event = "crashes in a clone"
	crashedRewinding event = "crashes in a rewind"
	crashedPromoting event = "crashes in a promotion"
	engineDied       event = "loses its engine"
	terminated       event = "gets SIGTERM"
	wiped            event = "loses its volume"
	paused           event = "is paused"
	stalled          event = "has its engine stalled"
	skewed           event = "has its clock skewed"
	cutOff           event = "cannot send to"
	trimmed          event = "drops old log"
	serverCrashed    event = "restarts as a new coordinator"
	scaled           event = "wants replicas"
	policySet        event = "prefers and bars"
	switchedOver     event = "asks for a switchover"
	messageLost      event = "lost message"
	messageLate      event = "late message"
	messageRepeated  event = "repeated message"
)

// What the members and the servers do about them.
const (
	booted        event = "boots"
	stored        event = "stores"
	reported      event = "reports"
	fencing       event = "fences"
	contested     event = "refuses an epoch that a rival has"
	promoted      event = "is promoted"
	opened        event = "takes writes"
	barredChosen  event = "is chosen although it is barred"
	resumed       event = "resumes its epoch"
	rewound       event = "has rewound"
	cloned        event = "has cloned"
	stranded      event = "is stranded"
	votersChanged event = "changes the voters"
	stopped       event = "is scaled away"
	acknowledged  event = "acknowledged write"
	faultsStopped event = "faults stop"
	forced        event = "accepts the loss of writes"
)

var expectedEvents = []event{
	crashed, crashedOnStore, crashedCloning, crashedRewinding, crashedPromoting, engineDied, terminated, wiped, paused, stalled,
	skewed, cutOff, trimmed, serverCrashed, scaled, policySet, switchedOver, messageLost, messageLate, messageRepeated,
	contested, barredChosen, promoted, resumed, rewound, cloned, stranded, votersChanged, stopped, acknowledged, forced,
}

func describe(details []any) string {
	var text strings.Builder
	for _, detail := range details {
		if record, ok := detail.(wire.Record); ok {
			detail = describeRecord(record)
		}
		fmt.Fprint(&text, " ", detail)
	}
	return text.String()
}

func describeRecord(r wire.Record) string {
	var ids []wire.MemberID
	for _, voter := range r.Voters.Members {
		ids = append(ids, voter.ID)
	}
	text := fmt.Sprintf("%s %s, epoch %d of %s, voters %d.%d %v",
		r.ID, r.Data, r.Epoch, cmp.Or(string(r.Primary.ID), r.Coordinator), r.Voters.Epoch, r.Voters.Version, ids)
	if r.Voters.Committed {
		text += " committed"
	}
	return text
}
