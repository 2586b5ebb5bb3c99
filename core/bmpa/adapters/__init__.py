"""The learners behind the interfaces of scikit-learn and River."""
