package conformance

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-db/ballast/test/lab"
)

// restores backs the Cluster up under the ledger, and finds in a new one all that was acknowledged before it asked.
func (s *suite) restores(t *testing.T) {
	s.OfferStore(t)
	if result := s.Stdin("{apiVersion: ballast.dev/v1alpha1, kind: Backup, metadata: {name: trial}, spec: {cluster: shop, store: s3}}").
		Try("create", "--dry-run=server", "-f", "-"); result.Err != nil {
		require.ErrorContains(t, result.Err, "cannot be backed up")
		require.False(t, s.subject.BacksUp, result.Err)
		t.Skip("the definition offers no backups")
	}
	before := s.Ledger.History()
	status := s.BackUp(t, "whole", "shop", fmt.Sprint("drill: ", lab.Whole()))
	assert.Contains(t, s.Replicas(t), status.Member)

	fields := []string{"definition: " + s.subject.Definition, "deletionPolicy: Delete", "restore: {store: s3, cluster: shop, backup: whole}"}
	if !lab.Whole() {
		fields = append(fields, fmt.Sprint("replicas: ", max(s.main(t).Replicas.Min, 1)))
	}
	s.Apply(t, "{apiVersion: ballast.dev/v1alpha1, kind: Cluster, metadata: {name: copy}, spec: {"+strings.Join(append(fields, s.subject.fields(s.subject.Version)), ", ")+"}}")
	s.AwaitReady(t, "copy")
	s.RequireHolds(t, before, s.Target(t, "copy-app", "copy"))
	if lab.Whole() {
		phase, message := s.AwaitDrill(t, "whole")
		assert.Equal(t, "Passed", phase, message)
	}
	s.Run(t, "delete", "db/copy", "--wait=false")
}
