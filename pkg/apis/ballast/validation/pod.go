package validation

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	utilvalidation "k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/ballast-db/ballast/pkg/apis/ballast"
)

// ownVariables tell the agent which member it is.
var ownVariables = []string{"POD_NAME", "POD_IP", "BALLAST_CLUSTER"}

// ValidatePod applies Ballast's own rules to a component's pod settings. Those of Kubernetes are
// the host's to apply, which admission asks it to.
func ValidatePod(pod *ballast.PodSettings, path *field.Path) field.ErrorList {
	errs := slices.Concat(
		validateAddedMetadata(pod.Labels, pod.Annotations, slices.Concat(ownLabels, controllersLabels), path),
		validateAtMost(len(pod.NodeSelector), MaxPodItems, path.Child("nodeSelector")),
		validateAtMost(len(pod.Tolerations), MaxPodItems, path.Child("tolerations")),
		validateAtMost(len(pod.TopologySpreadConstraints), MaxPodItems, path.Child("topologySpreadConstraints")),
		validatePullSecrets(pod.ImagePullSecrets, path.Child("imagePullSecrets")),
		validateEnv(pod.Env, path.Child("env")),
		validateMounts(pod.Mounts, path.Child("mounts")),
	)
	if context := pod.SecurityContext; context != nil && context.RunAsUser != nil && *context.RunAsUser == 0 {
		errs = append(errs, field.Invalid(path.Child("securityContext", "runAsUser"), 0, "an engine cannot run as root"))
	}
	return errs
}

// validatePullSecrets refuses a name that the host would only warn of.
func validatePullSecrets(secrets []corev1.LocalObjectReference, path *field.Path) field.ErrorList {
	if errs := validateAtMost(len(secrets), MaxPodItems, path); errs != nil {
		return errs
	}
	var errs field.ErrorList
	for i, secret := range secrets {
		errs = append(errs, validateName(secret.Name, utilvalidation.IsDNS1123Subdomain, path.Index(i).Child("name"))...)
	}
	return errs
}

func validateEnv(env []corev1.EnvVar, path *field.Path) field.ErrorList {
	if errs := validateAtMost(len(env), MaxPodItems, path); errs != nil {
		return errs
	}
	var errs field.ErrorList
	names := sets.New[string]()
	for i, variable := range env {
		path := path.Index(i).Child("name")
		if slices.Contains(ownVariables, variable.Name) {
			errs = append(errs, field.Invalid(path, variable.Name, "Ballast sets this variable"))
		}
		errs = append(errs, validateUnique(variable.Name, names, path)...)
	}
	return errs
}
