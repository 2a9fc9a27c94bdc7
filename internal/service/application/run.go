package application

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"time"

	"github.com/kubeflow/spark-operator/v2/api/v1beta2"
	"k8s.io/apimachinery/pkg/types"

	"terraform-provider-spark/internal/base/finding"
	"terraform-provider-spark/internal/base/input"
	"terraform-provider-spark/internal/base/meta"
	"terraform-provider-spark/internal/client/jobrun"
	"terraform-provider-spark/internal/client/kube"
	"terraform-provider-spark/internal/job"
	"terraform-provider-spark/internal/terraform/lifecycle"
)

// run is the model of spark_application.
type run struct {
	job.Arguments
	lifecycle.Common

	WaitFor           string            `tf:"wait_for" doc:"How far the job must get before the apply goes on: none, accepted (the default: a working queue holds it, or the operator has submitted it), running or completed. It counts when the job is created or resumed."`
	MinRunningTime    string            `tf:"min_running_time" doc:"With wait_for = \"running\", how long one driver must stay up before the apply goes on, such as 2m. The wait fails once three drivers have ended sooner."`
	Suspend           *bool             `tf:"suspend" doc:"Pauses the job, which stops its pods. On resuming, Spark starts it from the beginning. It does nothing to a job that has ended."`
	RerunTriggers     map[string]string `tf:"rerun_triggers" doc:"Any values. When they change, the job is replaced, and so runs again."`
	RecreateIfMissing bool              `tf:"recreate_if_missing,omitfalse" doc:"Runs the job again if it has left the cluster. By default it stays in the state as MISSING."`

	Adopted  bool           `tf:"adopted,computed" doc:"Whether this run was imported or moved, not created. If so, the first rerun_triggers replace nothing."`
	Claim    string         `tf:"claim,computed" doc:"A random mark that the provider left on the job when it created it. Nothing is written to a job of the same name that has another, and it is not deleted."`
	SpecHash string         `tf:"spec_hash,computed" doc:"Stands for the job's spec as the cluster stored it, so that what webhooks added at creation is no drift."`
	Resolved *job.Resolved  `tf:"resolved,computed" doc:"The job's pods and where they may run, known at plan with no cluster."`
	Status   *jobrun.Status `tf:"status,computed" doc:"What the cluster reported at the last refresh."`

	// rendering is what objects last made of the arguments. Resolving, creating and refreshing the job need it again.
	rendering *job.Rendering
}

func runKind() *lifecycle.Kind[run] {
	return &lifecycle.Kind[run]{
		Name: "application",
		Description: "A Spark job that runs once, as a SparkApplication. The plan shows its pods in `resolved`, and replaces it " +
			"exactly when what would run changes. Labels, annotations, the TTL, `suspend` and what only steers Terraform change in place.",
		APIs:         []kube.API{kube.SparkApplications},
		Objects:      (*run).objects,
		Arguments:    runArguments,
		Resolve:      func(m *run, r *finding.Report) { m.Resolved = resolve(&m.Arguments, m.rendering, r) },
		CheckOnly:    job.CheckOnly(),
		Plan:         planRun,
		CheckCluster: checkCluster,
		Observe:      observeRun,
		CheckLive:    warnOfRestarts,

		DefaultTimeout: (*run).defaultTimeout,
		Writer:         runWriter{},
	}
}

func (m *run) objects(r *finding.Report) []lifecycle.Object {
	m.goal(r)
	m.uptime(r)
	m.rendering = job.NewRendering(&m.Arguments, r)
	return []lifecycle.Object{{API: kube.SparkApplications, Body: m.declared()}}
}

// declared leaves in spec.suspend what the user asked for. For a queued job the real field is Kueue's:
// jobrun and observeRun translate.
func (m *run) declared() *v1beta2.SparkApplication {
	app := new(*m.rendering.Object)
	app.Spec.Suspend = nil
	if m.paused() {
		app.Spec.Suspend = new(true)
	}
	return app
}

func runArguments(prior *run, live lifecycle.Live) (*run, error) {
	app, err := lifecycle.Get[v1beta2.SparkApplication](live, kube.SparkApplications)
	if err != nil {
		return nil, err
	}
	arguments, err := job.Adopt(&prior.Arguments, app)
	if err != nil {
		return nil, err
	}
	// Only a run that is being imported or moved has no id yet.
	m := &run{Arguments: *arguments, Adopted: prior.ID == ""}
	if isTrue(app.Spec.Suspend) {
		m.Suspend = new(true)
	}
	return m, nil
}

func (m *run) goal(r *finding.Report) jobrun.Goal {
	return cmp.Or(input.Enum(r, "wait_for", m.WaitFor, jobrun.None, jobrun.Accepted, jobrun.Running, jobrun.Completed), jobrun.Accepted)
}

// runTimeout is the default for a wait that includes the job's time in its queue.
const runTimeout = 2 * time.Hour

func (m *run) defaultTimeout() time.Duration {
	if goal := m.goal(&finding.Report{}); goal == jobrun.Running || goal == jobrun.Completed {
		return runTimeout + m.uptime(&finding.Report{})
	}
	return 0
}

func (m *run) ref() kube.Ref { return kube.SparkApplications.Ref(m.Namespace, m.Name) }

// owned is this state's hold on its job.
func (m *run) owned(c *kube.Client) jobrun.Job {
	return jobrun.Job{Client: c, Ref: m.ref(), UID: types.UID(m.status().UID), Claim: m.Claim}
}

// status is as of the last refresh. It is empty for a moved job that has not been read yet.
func (m *run) status() jobrun.Status { return *cmp.Or(m.Status, &jobrun.Status{}) }

// stamp is the same for the same run: what runs, and the triggers that would run it again.
func (m *run) stamp() string {
	return digest(job.StoredFingerprint(m.rendering.Object), meta.Overlay(m.RerunTriggers))
}

func digest(texts ...any) string {
	text, _ := json.Marshal(texts) // Strings always encode.
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:])
}

func (m *run) paused() bool { return isTrue(m.Suspend) }

func (m *run) missing() bool { return m.status().State == jobrun.Missing }

// over reports whether the job had ended or gone at the last refresh.
func (m *run) over() bool { return m.missing() || m.status().Finished() }

func isTrue(flag *bool) bool { return flag != nil && *flag }
