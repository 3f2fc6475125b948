# shellcheck shell=bash
# Kubernetes' control plane and DNS, which run in the hub.

CONTROL_PLANE=(etcd relay-inner relay-outer apiserver controller-manager scheduler coredns)

# kubeadm wants a default route and a host name fit for DNS, which this machine may lack.
kubeadm_phase() { in_net "${NODE}1" unshare --uts sh -c 'hostname hub && exec kubeadm init phase "$@"' kubeadm "$@"; }

make_pki() {
  local common=(--cert-dir "$PKI" --kubernetes-version "v$KUBERNETES_VERSION" --apiserver-advertise-address "$HUB")
  {
    kubeadm_phase certs all "${common[@]}" --apiserver-cert-extra-sans 127.0.0.1 --service-cidr "$SERVICE_RANGE" &&
      kubeadm_phase kubeconfig super-admin "${common[@]}" --kubeconfig-dir "$DIR"
  } >>"$DIR/log/kubeadm.log" 2>&1 || die "could not make certificates; see $DIR/log/kubeadm.log"
  (umask 077 && sed "s#https://.*:6443#https://127.0.0.1:$PORT#" "$HUB_KUBECONFIG" >"$KUBECONFIG")
}

# The API server publishes the new authority for aggregated servers to read.
replace_front_proxy() {
  rm "$PKI"/front-proxy-{ca,client}.{crt,key}
  { kubeadm_phase certs front-proxy-ca --cert-dir "$PKI" --kubernetes-version "v$KUBERNETES_VERSION" &&
    kubeadm_phase certs front-proxy-client --cert-dir "$PKI" --kubernetes-version "v$KUBERNETES_VERSION"; } >>"$DIR/log/kubeadm.log" 2>&1 ||
    die "could not make certificates; see $DIR/log/kubeadm.log"
  stop apiserver
  start_apiserver
}

api_answers() { kubectl get --raw /readyz --request-timeout 5s >/dev/null 2>&1; }

start_etcd() {
  spawn_in_hub etcd etcd --data-dir "$DIR/etcd" \
    --listen-client-urls http://127.0.0.1:2379 --advertise-client-urls http://127.0.0.1:2379
}

# A Unix socket crosses network namespaces, so the hub needs no link to the machine's network.
start_relay() {
  spawn_in_hub relay-inner socat "UNIX-LISTEN:$DIR/api.sock,fork,unlink-early,backlog=128" TCP:127.0.0.1:6443,nodelay
  spawn relay-outer socat "TCP-LISTEN:$PORT,bind=127.0.0.1,fork,reuseaddr,nodelay,backlog=128" "UNIX-CONNECT:$DIR/api.sock"
}

start_apiserver() {
  spawn_in_hub apiserver kube-apiserver --etcd-servers http://127.0.0.1:2379 --advertise-address "$HUB" \
    --service-cluster-ip-range "$SERVICE_RANGE" --authorization-mode RBAC --allow-privileged --enable-aggregator-routing \
    --enable-admission-plugins OwnerReferencesPermissionEnforcement \
    --feature-gates MutatingAdmissionPolicy=true --runtime-config admissionregistration.k8s.io/v1beta1=true \
    --client-ca-file "$PKI/ca.crt" --tls-cert-file "$PKI/apiserver.crt" --tls-private-key-file "$PKI/apiserver.key" \
    --kubelet-client-certificate "$PKI/apiserver-kubelet-client.crt" --kubelet-client-key "$PKI/apiserver-kubelet-client.key" \
    --kubelet-preferred-address-types InternalIP \
    --service-account-issuer https://kubernetes.default.svc \
    --service-account-key-file "$PKI/sa.pub" --service-account-signing-key-file "$PKI/sa.key" \
    --requestheader-client-ca-file "$PKI/front-proxy-ca.crt" --requestheader-allowed-names front-proxy-client \
    --requestheader-username-headers X-Remote-User --requestheader-group-headers X-Remote-Group \
    --requestheader-extra-headers-prefix X-Remote-Extra- \
    --proxy-client-cert-file "$PKI/front-proxy-client.crt" --proxy-client-key-file "$PKI/front-proxy-client.key"
  await "the API server" api_answers
}

start_controller_manager() {
  spawn_in_hub controller-manager kube-controller-manager --kubeconfig "$HUB_KUBECONFIG" --leader-elect=false --secure-port 0 \
    --use-service-account-credentials --root-ca-file "$PKI/ca.crt" --service-account-private-key-file "$PKI/sa.key" \
    --kube-api-qps 200 --kube-api-burst 400
}

start_scheduler() {
  spawn_in_hub scheduler kube-scheduler --kubeconfig "$HUB_KUBECONFIG" --leader-elect=false --secure-port 0
}

start_dns() {
  cat >"$DIR/Corefile" <<END
.:53 {
  bind $HUB
  kubernetes $CLUSTER_DOMAIN in-addr.arpa ip6.arpa {
    kubeconfig $HUB_KUBECONFIG kubernetes-super-admin@kubernetes
    pods insecure
  }
}
END
  spawn_in_hub coredns coredns -conf "$DIR/Corefile"
}

start_control_plane() {
  start_etcd
  start_relay
  start_apiserver
  start_controller_manager
  start_scheduler
  start_dns
}
