# shellcheck shell=bash
# A node's directories, and the settings of its network plugin, containerd and kubelet.

containerd_socket() { echo "$DIR/$NODE$1/containerd.sock"; }

write_node_config() {
  local n=$1 d=$DIR/$NODE$1
  mkdir -p "$d"/{cni,containerd,kubelet,log,volumes}
  cat >"$d/cni/10-lab.conflist" <<END
{"cniVersion": "0.4.0", "name": "lab", "plugins": [{"type": "bridge", "bridge": "cni0", "isGateway": true, "hairpinMode": true,
  "ipam": {"type": "host-local", "subnet": "$(node_pod_range "$n")", "dataDir": "/run/cni-ipam", "routes": [{"dst": "$ANYWHERE"}]}}]}
END
  cat >"$d/containerd.toml" <<END
version = 2
root = "$d/containerd"
[grpc]
address = "$(containerd_socket "$n")"
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "$PAUSE_IMAGE"
restrict_oom_score_adj = true
disable_hugetlb_controller = true
disable_apparmor = true
cni = { bin_dir = "/usr/lib/cni", conf_dir = "$d/cni" }
END
  # An image that the kubelet collected could not be pulled again, so it collects and evicts nothing.
  cat >"$d/kubelet.yaml" <<END
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
containerRuntimeEndpoint: unix://$(containerd_socket "$n")
authentication: {x509: {clientCAFile: $PKI/ca.crt}}
clusterDNS: ["$HUB"]
clusterDomain: $CLUSTER_DOMAIN
resolvConf: ""
cgroupDriver: cgroupfs
failSwapOn: false
oomScoreAdj: 0
maxOpenFiles: $(ulimit -n -H)
imageGCHighThresholdPercent: 100
evictionHard: {nodefs.available: "0%", imagefs.available: "0%", nodefs.inodesFree: "0%"}
END
}

# The API server reaches kubelets for exec, logs and port-forward.
authorize_kubelet_access() {
  kubectl create clusterrolebinding lab-kubelet-api \
    --clusterrole system:kubelet-api-admin --user kube-apiserver-kubelet-client >/dev/null
}
