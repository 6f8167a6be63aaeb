# A campaign as an indexed job: each pod has its own seed and folder on one shared volume.
# Set the image to one built from the Dockerfile. When the job has ended, apply merge.yaml.
apiVersion: batch/v1
kind: Job
metadata:
  name: quarrel-fuzz
spec:
  completionMode: Indexed
  completions: 20
  parallelism: 20
  template:
    spec:
      restartPolicy: OnFailure # a pod that comes back continues its shard
      containers:
        - name: quarrel
          image: quarrel
          command:
            - sh
            - -c
            # Exit status 1 means findings, which is no failure of the pod.
            - >-
              quarrel fuzz pickle --time 1h -j 2 --total-memory 3G --sync /campaign/sync
              --seed "$JOB_COMPLETION_INDEX" -o "/campaign/shards/$JOB_COMPLETION_INDEX"
              || test $? = 1
          resources:
            limits: {cpu: "2", memory: 4Gi}
          volumeMounts:
            - {name: campaign, mountPath: /campaign}
      volumes:
        - name: campaign
          persistentVolumeClaim: {claimName: quarrel-campaign} # ReadWriteMany
