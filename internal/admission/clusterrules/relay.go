package clusterrules

import (
	"errors"
	"net/http"
	"regexp"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/ballast-db/ballast/internal/admission/plugin"
)

// These match the paths in a child that come from a Cluster's settings, and capture the path in those.
var (
	podFields = regexp.MustCompile(`^template\.(?:metadata\.|spec\.|spec\.containers\[0]\.)?((?:labels|annotations|nodeSelector|affinity|` +
		`tolerations|topologySpreadConstraints|priorityClassName|serviceAccountName|imagePullSecrets|securityContext|env)\b.*)`)
	policyFields  = regexp.MustCompile(`^spec\.ingress\[\d+]\.from(\[.*)`)
	serviceFields = regexp.MustCompile(`^(?:metadata|spec)\.((?:labels|annotations|type|[lL]oadBalancerSourceRanges)\b.*)`)
)

// relay adds the host's answer to a dry run of the settings at path. Only a fault in one of their
// fields refuses the request. A quota, a policy or an outage may be gone when the controller comes
// to write, and must not stand in the way of a revert.
func relay(findings *plugin.Findings, err error, fields *regexp.Regexp, path *field.Path) {
	if err == nil {
		return
	}
	var answer apierrors.APIStatus
	if !errors.As(err, &answer) || answer.Status().Code >= http.StatusInternalServerError || apierrors.IsTooManyRequests(err) {
		findings.Warn(path, "was not checked, as Kubernetes could not be asked: %v", err)
		return
	}
	var faults field.ErrorList
	if details := answer.Status().Details; apierrors.IsInvalid(err) && details != nil {
		for _, cause := range details.Causes {
			if match := fields.FindStringSubmatch(cause.Field); match != nil {
				faults = append(faults, faultAt(below(path, match[1]), cause))
			}
		}
	}
	if len(faults) == 0 {
		findings.Warn(path, "may not take effect, as Kubernetes refused a dry run: %v", err)
	}
	findings.Refuse(faults...)
}

// below adds a field or an index to a path. Some releases spell loadBalancerSourceRanges with a capital.
func below(path *field.Path, rest string) *field.Path {
	if strings.HasPrefix(rest, "[") {
		return field.NewPath(path.String() + rest)
	}
	return path.Child(strings.ToLower(rest[:1]) + rest[1:])
}

// faultAt turns a cause back into the error that it came from. Its message has the value already.
func faultAt(path *field.Path, cause metav1.StatusCause) *field.Error {
	kind := field.ErrorType(cause.Type)
	detail := strings.TrimPrefix(strings.TrimPrefix(cause.Message, kind.String()), ": ")
	return &field.Error{Type: kind, Field: path.String(), BadValue: field.OmitValueType{}, Detail: detail}
}
