"""Train a classifier on a folder of generated XML documents, and ask it why."""

from sklearn.model_selection import train_test_split

import pysom

folder = pysom.datasets.make_xml_corpus("demo-output/corpus", 1200, separation=0.6, random_state=0)
X, y = pysom.read_xml(folder)
X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=0)

model = pysom.TreeClassifier(random_state=0).fit(X_train, y_train)
print(f"Accuracy on {len(X_test)} unseen documents: {model.score(X_test, y_test):.1%}")
print(model.explain(X_test[0])[0])
pysom.save(model, "demo-output/classifier.pysom")
