package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

// connection is what the flags of connect ask for.
type connection struct {
	login                    v1alpha1.LoginRequest
	account, program, member string
}

func (s *session) newConnect() *cobra.Command {
	command := &cobra.Command{
		Use: "connect CLUSTER [-- ARGUMENT...]", Short: "Run the engine's own client, with a short-lived login",
		Long: "Runs the engine's client on this machine, through the API server, with a login\n" +
			"of its own that expires. The arguments go to the client, and the exit\nstatus is the client's.",
		Example: "  kubectl ballast connect shop\n  kubectl ballast connect shop --role readwrite -- -c 'delete from carts'",
		Args: func(command *cobra.Command, args []string) error {
			if dash := command.ArgsLenAtDash(); dash >= 0 {
				args = args[:dash]
			}
			return takes(1, 1)(command, args)
		},
		ValidArgsFunction: s.completeArguments(s.clusterNames),
	}
	c, flags := connection{login: v1alpha1.LoginRequest{Duration: &metav1.Duration{}}}, command.Flags()
	flags.StringVar((*string)(&c.login.Role), "role", "readonly", "What the login may do: readonly, readwrite or owner")
	flags.StringVar(&c.login.Database, "database", "", "A database, in place of the application's")
	flags.DurationVar(&c.login.Duration.Duration, "duration", time.Hour, "How long the login lasts")
	flags.StringVar(&c.account, "account", "", "Log in with this account's Secret, and make no login")
	flags.StringVar(&c.program, "client", "", "The program to run, in place of the one on PATH")
	s.memberFlag(command, &c.member)
	command.MarkFlagsMutuallyExclusive("account", "role")
	completeFlag(command, "account", s.complete(s.accountNames))
	completeFlag(command, "role", cobra.FixedCompletions([]string{"readonly", "readwrite", "owner"}, cobra.ShellCompDirectiveNoFileComp))
	command.RunE = func(command *cobra.Command, args []string) error {
		return s.connect(command.Context(), clusterNamed(args[0]), c, args[1:])
	}
	return command
}

func (s *session) connect(ctx context.Context, name string, c connection, args []string) error {
	cluster, err := s.clusters().Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	definition, err := s.ballast.ClusterDefinitions().Get(ctx, cluster.Spec.Definition, metav1.GetOptions{})
	if err != nil {
		return err
	}
	client := clients[definition.Spec.Binding.Type]
	program, err := client.find(c.program)
	if err != nil {
		return err
	}
	login, err := s.logIn(ctx, cluster, c)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	port, err := s.keepForwarding(ctx, route{name, c.member, login.Port}, "0")
	if err != nil {
		return err
	}
	invocation := client.invoke(endpoint{Login: login, port: port}, args)
	run := exec.Command(program, invocation.args...)
	run.Env, run.Stdin, run.Stdout, run.Stderr = append(slices.DeleteFunc(os.Environ(), leadsElsewhere), invocation.env...), s.In, s.Out, s.ErrOut
	// Ctrl-C is the client's, which cancels its query through the port that must stay open.
	signal.Notify(make(chan os.Signal, 1), os.Interrupt)
	err = run.Run()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exitError(max(exit.ExitCode(), 1))
	}
	return err
}

func (s *session) logIn(ctx context.Context, cluster *v1alpha1.Cluster, c connection) (v1alpha1.Login, error) {
	if c.account != "" {
		return s.accountLogin(ctx, cluster, c)
	}
	answer, err := s.clusters().Credentials(ctx, cluster.Name, &v1alpha1.Credentials{Spec: v1alpha1.CredentialsSpec{Login: &c.login}}, metav1.CreateOptions{})
	if apierrors.IsConflict(err) {
		err = fmt.Errorf("%w; --account logs in with an account's Secret", err)
	}
	if err != nil {
		return v1alpha1.Login{}, err
	}
	login := *answer.Status.Login
	s.tell("Logging in as %s, %s, until %s", login.Username, c.login.Role, login.ExpirationTimestamp.Format("15:04 MST"))
	return login, nil
}

func (s *session) accountLogin(ctx context.Context, cluster *v1alpha1.Cluster, c connection) (none v1alpha1.Login, _ error) {
	at := slices.IndexFunc(cluster.Status.Accounts, func(account v1alpha1.AccountStatus) bool { return account.Name == c.account })
	if at < 0 {
		names, _ := s.accountNames(ctx, []string{cluster.Name}) // They only help.
		return none, fmt.Errorf("%s has no Secret for an account %q; it has one for %s", cluster.Name, c.account, cmp.Or(strings.Join(names, ", "), "none yet"))
	}
	secret, err := s.host.CoreV1().Secrets(s.namespace).Get(ctx, cluster.Status.Accounts[at].SecretName, metav1.GetOptions{})
	if err != nil {
		return none, err
	}
	text := func(key string) string { return string(secret.Data[key]) }
	port, err := strconv.ParseInt(text("port"), 10, 32)
	return v1alpha1.Login{
		Username: text("username"), Password: text("password"), Database: cmp.Or(c.login.Database, text("database")), Port: int32(port), URI: text("uri"),
	}, err
}
