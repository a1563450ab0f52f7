# Eight shards of the tree on a volume. The image is yours: any glibc base with the single executable on its PATH.
apiVersion: batch/v1
kind: Job
metadata:
  name: verify-evidence
spec:
  completionMode: Indexed
  completions: 8
  parallelism: 8
  # A verdict does not change on a second try, and one failed shard should not stop the others.
  backoffLimitPerIndex: 0
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: verify
          image: your-tallwright-image
          # Kubernetes counts from 0, and shards from 1.
          command:
            [sh, -c, 'tallwright verify /evidence --format jsonl --shard "$(expr "$JOB_COMPLETION_INDEX" + 1)/8"']
          volumeMounts:
            - { name: evidence, mountPath: /evidence, readOnly: true }
      volumes:
        - name: evidence
          persistentVolumeClaim: { claimName: evidence }
