package main

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"

	"github.com/kubeflow/spark-operator/v2/api/v1beta2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"

	"terraform-provider-spark/internal/client/kube"
	"terraform-provider-spark/internal/job"
	"terraform-provider-spark/internal/testing/faultproxy"
	"terraform-provider-spark/internal/testing/sandbox"
	"terraform-provider-spark/internal/testing/sandbox/workspace"
	"terraform-provider-spark/internal/testing/tools"
)

type contender struct{ resource, config string }

var (
	//go:embed spark.tf
	sparkConfig string
	//go:embed manifest.tf
	manifestConfig string

	spark    = contender{"spark_application", sparkConfig}
	manifest = contender{"kubernetes_manifest", manifestConfig}
)

type phase int

const (
	firstPlan phase = iota
	apply
	emptyPlan
	destroy
)

var phases = [...]struct {
	name string
	args []string
}{
	firstPlan: {"First plan", []string{"plan"}},
	apply:     {"Apply", []string{"apply", "-auto-approve"}},
	emptyPlan: {"No-change plan", []string{"plan", "-detailed-exitcode"}},
	destroy:   {"Destroy", []string{"destroy", "-auto-approve"}},
}

func (p phase) command(ctx context.Context, terraform *workspace.Workspace) *exec.Cmd {
	return terraform.Command(ctx, append(phases[p].args, "-no-color")...)
}

// trial is one contender taken through every phase, once or more.
type trial struct {
	contender
	jobs     int
	measured [len(phases)][]measurement
	// beside holds the reference's runs of a phase that were made in the pauses of this trial's.
	beside [len(phases)][]measurement
	// fingerprint stands for what the first job would run.
	fingerprint string
}

type bench struct {
	dir string
	// ours and theirs are the mirrors with the two providers.
	ours, theirs string
	proxy        *faultproxy.Proxy
	clientset    *kubernetes.Clientset
	jobs         *kube.Client
}

func newBench(ctx context.Context, kubeconfig string) (*bench, error) {
	ours, err := workspace.BuildMirror(ctx)
	if err != nil {
		return nil, err
	}
	theirs, err := tools.KubernetesProvider.Path(ctx)
	if err != nil {
		return nil, err
	}
	config, err := sandbox.RESTConfig(kubeconfig)
	if err != nil {
		return nil, err
	}
	b := &bench{ours: ours, theirs: theirs, jobs: kube.New(kube.Config{Paths: []string{kubeconfig}})}
	if b.clientset, err = kubernetes.NewForConfig(config); err != nil {
		return nil, err
	}
	if b.dir, err = os.MkdirTemp("", "spark-bench-"); err != nil {
		return nil, err
	}
	if b.proxy, err = faultproxy.Start(config); err != nil {
		return nil, err
	}
	return b, b.proxy.WriteKubeconfig(b.kubeconfig())
}

func (b *bench) kubeconfig() string { return filepath.Join(b.dir, "kubeconfig") }

func (b *bench) close() {
	b.proxy.Close()
	_ = os.RemoveAll(b.dir)
}

func printTrials(trials ...*trial) {
	fmt.Println("\n| Resource | Jobs | Command | " + measurementHeading + " | API requests |\n|---|--:|---|--:|--:|--:|--:|--:|")
	for _, t := range trials {
		for i, runs := range t.measured {
			m := medians(runs)
			fmt.Printf("| `%s` | %d | %s | %s | %d |\n", t.resource, t.jobs, phases[i].name, m, m.requests)
		}
	}
}

// withWorkspace gives a trial a namespace, a state and a workspace of its own.
func (b *bench) withWorkspace(ctx context.Context, t *trial, mirrors []string, use func(terraform *workspace.Workspace, namespace string) error) (err error) {
	namespaces := b.clientset.CoreV1().Namespaces()
	namespace, err := namespaces.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "bench-"}}, metav1.CreateOptions{})
	if err != nil {
		return err
	}
	defer func() {
		err = errors.Join(err, namespaces.Delete(context.WithoutCancel(ctx), namespace.Name, metav1.DeleteOptions{}))
	}()
	state := workspace.ServeState()
	defer state.Close()
	terraform, err := initialise(ctx, filepath.Join(b.dir, namespace.Name), t.config+workspace.RemoteState, mirrors,
		"KUBE_CONFIG_PATH="+b.kubeconfig(), "TF_HTTP_ADDRESS="+state.URL, "TF_VAR_namespace="+namespace.Name, "TF_VAR_jobs="+strconv.Itoa(t.jobs))
	if err != nil {
		return err
	}
	return use(terraform, namespace.Name)
}

func initialise(ctx context.Context, dir, config string, mirrors []string, env ...string) (*workspace.Workspace, error) {
	terraform, err := workspace.New(ctx, tools.Terraform, dir, mirrors...)
	if err != nil {
		return nil, err
	}
	terraform.Env = append(terraform.Env, env...)
	if err := os.WriteFile(filepath.Join(terraform.Dir, "main.tf"), []byte(config), 0o600); err != nil {
		return nil, err
	}
	_, err = tools.Output(terraform.Command(ctx, "init", "-no-color"))
	return terraform, err
}

// settle waits until the operator has dealt with every job, so that its work does not count against the next plan.
func (b *bench) settle(ctx context.Context, t *trial, namespace string) error {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Minute)
	defer cancel()
	for i := range t.jobs {
		err := b.jobs.Watch(ctx, kube.SparkApplications.Ref(namespace, "job-"+strconv.Itoa(i)), func(object *kube.Object) (bool, error) {
			app, err := kube.As[v1beta2.SparkApplication](object)
			if app == nil {
				return false, errors.Join(err, fmt.Errorf("the apply did not make job %d", i))
			}
			if i == 0 {
				t.fingerprint = job.Fingerprint(app)
			}
			return app.Status.AppState.State == v1beta2.ApplicationStateSuspended, nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}
