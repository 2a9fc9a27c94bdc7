import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import javassist.ClassPool;
import javassist.CtClass;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkContext$;
import org.apache.spark.deploy.SparkSubmit;
import org.apache.spark.deploy.SparkSubmitArguments;
import org.apache.spark.deploy.k8s.KubernetesConf;
import org.apache.spark.deploy.k8s.submit.KubernetesClientApplication;
import org.apache.spark.internal.config.ConfigProvider;
import org.apache.spark.resource.ResourceProfile$;
import org.apache.spark.scheduler.cluster.k8s.KubernetesExecutorBuilder;
import scala.Option;
import scala.collection.JavaConverters;

/**
 * Starts a job as it starts on Kubernetes: spark-submit in cluster mode, spark-submit again in the driver, a
 * SparkContext with the Kubernetes backend, and the first executor's pod. It notes which entries that reads.
 */
public final class Launch {
  /** A JVM job whose classes are on the class path already. */
  static final String JAR = "spark-internal";
  private static final Thread MAIN = Thread.currentThread();
  private static Set<String> reads = new TreeSet<>();

  /** The entries that were read, and why the job did not start, which is null if it did. */
  record Outcome(Set<String> reads, Throwable failure) {}

  private final EchoServer server = new EchoServer();
  private final KubernetesClient client;

  /** This must come before anything loads ConfigEntry or SparkEnv. */
  Launch() throws Exception {
    CtClass entry = ClassPool.getDefault().get("org.apache.spark.internal.config.ConfigEntry");
    entry.getDeclaredMethod("readString").insertBefore("Launch.noteRead(key());");
    entry.toClass(ConfigProvider.class);
    // A context that stops itself in the background would clear the environment of the next start.
    CtClass environment = ClassPool.getDefault().get("org.apache.spark.SparkEnv$");
    environment.getDeclaredMethod("set").insertBefore("if (!Launch.onMainThread()) return;");
    environment.toClass(SparkConf.class);

    trapExits();
    System.setProperty("kubernetes.disable.autoConfig", "true");
    var config = io.fabric8.kubernetes.client.Config.empty();
    config.setMasterUrl(server.url);
    client = new KubernetesClientBuilder().withConfig(config).build();
    // Parsing Hadoop's XML defaults is much of a start's cost, and reads none of Spark's settings.
    ((List<?>) Registry.field(new org.apache.hadoop.conf.Configuration(false), "defaultResources")).clear();
  }

  /** Where Spark would end the process, only the job at hand is to fail. */
  @SuppressWarnings("removal")
  private static void trapExits() {
    System.setSecurityManager(new SecurityManager() {
      @Override
      public void checkPermission(java.security.Permission permission) {}

      @Override
      public void checkExit(int status) {
        if (StackWalker.getInstance().walk(frames -> frames.anyMatch(frame -> frame.getClassName().startsWith("org.apache.spark.")))) {
          throw new SecurityException("Spark ends the process with status " + status);
        }
      }
    });
  }

  public static boolean onMainThread() {
    return Thread.currentThread() == MAIN;
  }

  /** What another thread reads may fail without stopping the job. */
  public static void noteRead(String key) {
    if (onMainThread()) {
      reads.add(key);
    }
  }

  Outcome run(String mainFile, Map<String, String> settings) {
    reads = new TreeSet<>();
    SparkContext context = null;
    Throwable failure = null;
    try {
      submit(mainFile, settings);
      SparkConf conf = driverConf(mainFile, settings);
      ResourceProfile$.MODULE$.clearDefaultProfile();
      context = new SparkContext(conf);
      var profile = context.resourceProfileManager().defaultResourceProfile();
      var executor = KubernetesConf.createExecutorConf(context.conf(), "1", "job", Option.empty(), profile.id());
      new KubernetesExecutorBuilder().buildFromFeatures(executor, context.env().securityManager(), client, profile);
    } catch (Exception | AssertionError | LinkageError refusal) {
      failure = refusal;
    }
    Outcome outcome = new Outcome(reads, failure);
    reads = new TreeSet<>();
    if (context != null) {
      context.stop();
    }
    SparkContext$.MODULE$.clearActiveContext();
    return outcome;
  }

  private void submit(String mainFile, Map<String, String> settings) {
    Map<String, String> all = new TreeMap<>(Map.of(
        "spark.kubernetes.container.image", "spark", "spark.kubernetes.driver.pod.name", EchoServer.DRIVER_NAME,
        "spark.kubernetes.submission.waitAppCompletion", "false", "spark.executor.instances", "1",
        "spark.scheduler.maxRegisteredResourcesWaitingTime", "0"));
    all.putAll(settings);
    var environment = prepare(List.of("--master", "k8s://" + server.url, "--deploy-mode", "cluster"), all, mainFile);
    String[] arguments = Registry.items(environment._1()).toArray(String[]::new);
    new KubernetesClientApplication().start(arguments, environment._3());
  }

  private SparkConf driverConf(String mainFile, Map<String, String> settings) throws Exception {
    Path properties = Files.writeString(Path.of("spark.properties"), server.driverProperties);
    Map<String, String> onLoopback = new TreeMap<>(Map.of(
        "spark.driver.host", "127.0.0.1", "spark.driver.bindAddress", "127.0.0.1", "spark.kubernetes.driver.master", server.url,
        "spark.driver.port", "0", "spark.driver.blockManager.port", "0", "spark.ui.port", "0", "spark.eventLog.dir", Files.createTempDirectory("events").toString()));
    onLoopback.keySet().removeAll(settings.keySet());
    return prepare(List.of("--deploy-mode", "client", "--properties-file", properties.toString()), onLoopback, mainFile)._3();
  }

  private static scala.Tuple4<?, ?, SparkConf, String> prepare(List<String> flags, Map<String, String> settings, String mainFile) {
    List<String> arguments = new ArrayList<>(flags);
    settings.forEach((key, value) -> arguments.addAll(List.of("--conf", key + "=" + value)));
    arguments.addAll(List.of("--class", "Job", mainFile));
    var parsed = new SparkSubmitArguments(JavaConverters.asScalaBuffer(arguments).toList(), scala.collection.immutable.Map$.MODULE$.empty());
    return new SparkSubmit().prepareSubmitEnvironment(parsed, Option.empty());
  }
}
