package lab

import (
	"context"
	"net"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// Node is one of the lab's nodes, by name.
type Node string

// Hub has the control plane, and every node's default route. It runs no pods.
const Hub Node = "hub"

// Number is the node as the verbs of hack/lab take it.
func (n Node) Number() string { return strings.TrimPrefix(string(n), "node") }

// Dial connects from the node's network, where the addresses of pods and Services work.
func (n Node) Dial(ctx context.Context, network, address string) (net.Conn, error) {
	return inside(n, func() (net.Conn, error) { return new(net.Dialer).DialContext(ctx, network, address) })
}

// Listen takes connections on a free port of the node.
func (n Node) Listen() (net.Listener, error) { return n.ListenOn(0) }

// ListenOn takes connections on that port of all the node's addresses.
func (n Node) ListenOn(port int) (net.Listener, error) {
	return inside(n, func() (net.Listener, error) { return net.Listen("tcp", ":"+strconv.Itoa(port)) })
}

// Command runs a program on the node's network.
func (n Node) Command(ctx context.Context, program string, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, script(), append([]string{"run", program}, args...)...)
	command.Env = append(command.Environ(), "LAB_FROM="+string(n))
	return command
}

// inside opens a socket in the node's network, where it then stays.
func inside[Socket any](n Node, open func() (Socket, error)) (socket Socket, err error) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		// Never unlocked: the thread ends with the goroutine, and takes its namespace with it.
		runtime.LockOSThread()
		if err = n.enter(); err == nil {
			socket, err = open()
		}
	}()
	<-done
	return socket, err
}

func (n Node) enter() error {
	namespace, err := os.Open("/run/netns/lab-" + string(n))
	if err != nil {
		return err
	}
	defer namespace.Close()
	return unix.Setns(int(namespace.Fd()), unix.CLONE_NEWNET)
}
