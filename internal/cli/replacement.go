package cli

import (
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

// watchReplacement notes what identifies each member now. The function that it returns waits until some have another
// identity and are healthy, and a Cluster that was ready is so again.
func (s *session) watchReplacement(ctx context.Context, d *deed, cluster string, identity func(*v1alpha1.Member) types.UID) (func(...string) error, error) {
	look := func(ctx context.Context) (*v1alpha1.Cluster, map[string]*v1alpha1.Member, error) {
		list, err := s.members(ctx, s.namespace, cluster)
		if err != nil {
			return nil, nil, err
		}
		members := map[string]*v1alpha1.Member{}
		for i := range list {
			members[list[i].Name] = &list[i]
		}
		found, err := s.clusters().Get(ctx, cluster, metav1.GetOptions{})
		return found, members, err
	}
	if !d.waits() {
		return func(...string) error { return nil }, nil
	}
	was, before, err := look(ctx)
	return func(names ...string) error {
		if !d.waits() {
			return nil
		}
		return s.await(ctx, d, func(ctx context.Context) (string, error) {
			is, now, err := look(ctx)
			if err != nil {
				return "", err
			}
			isPending := slices.ContainsFunc(names, func(name string) bool {
				return now[name] != nil && (now[name].Status.Health != v1alpha1.MemberHealthy || before[name] != nil && identity(now[name]) == identity(before[name]))
			})
			switch {
			case isPending && isReady(is):
				return "Ballast has yet to act on the request", nil
			case isPending, isReady(was) && !isReady(is):
				return readiness(is).Message, nil
			default:
				return "", nil
			}
		})
	}, err
}
