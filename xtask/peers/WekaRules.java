// Cross-validates one of Weka's learners, for `cargo xtask bench rules`.
//
// Each line of input is a request: LEARNER, ARFF file, fold file and number of folds to run,
// separated by tabs. The answer is one line of means over those folds: accuracy, balanced accuracy,
// rules, conditions and seconds a fit. The JVM stays up between requests, and so stays warm.

import java.io.BufferedReader;
import java.io.FileReader;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import weka.classifiers.Classifier;
import weka.classifiers.rules.JRip;
import weka.classifiers.rules.PART;
import weka.classifiers.trees.J48;
import weka.core.Instances;

public class WekaRules {
    public static void main(String[] arguments) throws Exception {
        var requests = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
        System.out.println("ready");
        for (String request; (request = requests.readLine()) != null; ) {
            String[] fields = request.split("\t");
            var data = new Instances(new BufferedReader(new FileReader(fields[1])));
            data.setClassIndex(data.numAttributes() - 1);
            List<String> folds = Files.readAllLines(Path.of(fields[2]));
            int count = Integer.parseInt(fields[3]);
            double[] means = new double[5];
            for (int fold = 0; fold < count; fold++) {
                double[] figures = test(fields[0], data, folds, Integer.toString(fold));
                Arrays.setAll(means, index -> means[index] + figures[index] / count);
            }
            System.out.println(
                Arrays.stream(means).mapToObj(Double::toString).collect(Collectors.joining(" ")));
        }
    }

    static double[] test(String name, Instances data, List<String> folds, String fold)
            throws Exception {
        Instances training = new Instances(data, 0), held = new Instances(data, 0);
        for (int row = 0; row < data.numInstances(); row++) {
            (folds.get(row).equals(fold) ? held : training).add(data.instance(row));
        }
        Classifier learner =
            name.equals("JRip") ? new JRip() : name.equals("PART") ? new PART() : new J48();
        // This thread's own time, so that Weka is charged nothing for the compiler, the garbage
        // collector or a busy machine.
        var clock = ManagementFactory.getThreadMXBean();
        long start = clock.getCurrentThreadCpuTime();
        learner.buildClassifier(training);
        double seconds = (clock.getCurrentThreadCpuTime() - start) / 1e9;

        double[] right = new double[data.numClasses()], all = new double[data.numClasses()];
        for (int row = 0; row < held.numInstances(); row++) {
            int actual = (int) held.instance(row).classValue();
            all[actual]++;
            right[actual] += learner.classifyInstance(held.instance(row)) == actual ? 1 : 0;
        }
        double recalls = 0, classes = 0;
        for (int actual = 0; actual < all.length; actual++) {
            recalls += all[actual] > 0 ? right[actual] / all[actual] : 0;
            classes += all[actual] > 0 ? 1 : 0;
        }
        double[] size = size(name, learner.toString());
        double accuracy = Arrays.stream(right).sum() / held.numInstances();
        return new double[] {accuracy, recalls / classes, size[0], size[1], seconds};
    }

    /** Rules and conditions in a printed model. Each leaf of a tree is a rule. */
    static double[] size(String name, String model) {
        double rules = 0, conditions = 0;
        for (String line : model.split("\n")) {
            // The benchmark names every column "column" and a number.
            int tests = line.split("column", -1).length - 1;
            boolean endsRule = tests > 0 && (line.contains("=>") || line.contains(":"));
            rules += endsRule ? 1 : 0;
            if (!name.equals("J48")) {
                conditions += tests;
            } else if (endsRule) {
                conditions += line.split("\\|", -1).length;
            }
        }
        return new double[] {rules, conditions};
    }
}
